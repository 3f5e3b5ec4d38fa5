image: {tag: latest, repository: null}
hosts: [z.example.com]
extra: true
