. backend/prices.sh
status=0

# expect NAME WANT GOT
expect() {
	if [ "$2" = "$3" ]; then
		echo "ok    $1"
	else
		echo "FAIL  $1: want $2, got $3"
		status=1
	fi
}

expect "adds up prices" 1700 "$(subtotal 1200 500)"
expect "charges for shipping" 2195 "$(total 1200 500)"
exit $status
