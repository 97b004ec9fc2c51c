logLevel: info
