root: true
retired: [Ghost]
