# Prices are whole cents.

# subtotal PRICE... prints the sum of the prices.
subtotal() {
	sum=0
	for price in "$@"; do
		sum=$((sum + price))
	done
	echo "$sum"
}

# total PRICE... prints what the customer pays.
total() {
	goods=$(subtotal "$@")
	echo $((goods + 495))
}
