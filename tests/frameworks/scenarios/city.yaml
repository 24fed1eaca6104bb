json: {name: Oslo, population: 700000}
