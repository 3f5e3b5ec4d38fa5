from: c
c: true
