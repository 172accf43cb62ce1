root: true
