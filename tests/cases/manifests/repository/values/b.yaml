from: b
b: true
