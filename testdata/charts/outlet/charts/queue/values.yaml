port: 5672
cookie: ""
