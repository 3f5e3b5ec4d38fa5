name: root
elements: [{name: from-file-a}, {name: from-file-b}]
