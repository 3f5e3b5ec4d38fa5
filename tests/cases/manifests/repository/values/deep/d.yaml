from: d
d: true
