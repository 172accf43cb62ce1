root: true
retired: [Ghost]
publish_sources: ["sources/**"]
