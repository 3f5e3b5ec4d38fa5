name: [unclosed
