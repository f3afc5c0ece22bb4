services:
  shop:
    image: corner-shop:1.4
    ports:
      - "8080:8080"
    environment:
      CURRENCY: EUR
