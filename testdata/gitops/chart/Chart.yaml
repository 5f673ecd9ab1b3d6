apiVersion: v2
name: storefront
version: 0.1.0
