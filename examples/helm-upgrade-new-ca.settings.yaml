rules: {ca-lost: deny}
