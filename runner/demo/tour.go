package demo

import "time"

// tour returns the turns that the demo plays in a Repository.
func tour() []turn {
	const pace, check = 350 * time.Millisecond, "sh tests/check.sh"
	return []turn{{
		prompt: "Make shipping free for orders of 50 euros or more.", pace: pace,
		steps: []step{
			do("say", "I'll give shipping a function of its own, and check the threshold."),
			do("write", "backend/shipping.sh", `FREE_SHIPPING_FROM=${FREE_SHIPPING_FROM:-5000}

# shipping SUBTOTAL prints the cost of shipping an order.
shipping() {
	if [ "$1" -gt "$FREE_SHIPPING_FROM" ]; then
		echo 0
	else
		echo 495
	fi
}
`),
			do("edit", "backend/prices.sh", "# Prices are whole cents.\n", "# Prices are whole cents.\n. backend/shipping.sh\n"),
			do("edit", "backend/prices.sh", "goods + 495", `goods + $(shipping "$goods")`),
			do("edit", "tests/check.sh", "exit $status", `expect "ships 50.00 for free" 5000 "$(total 3000 2000)"`+"\nexit $status"),
			do("shell", check),
			do("say", "An order of exactly 50.00 is still charged. The comparison has to include it."),
			do("edit", "backend/shipping.sh", "-gt", "-ge"),
			do("shell", check),
			do("say", "Shipping is now free from 50.00. The new check caught an off-by-one at the threshold, which I fixed."),
		},
	}, {
		prompt: "Show in the cart how much is missing for free shipping.", pace: pace,
		steps: []step{
			do("edit", "frontend/cart.html", "  <button>", "  <p class=\"shipping\" role=\"status\"></p>\n  <button>"),
			do("edit", "frontend/cart.js", "cart.total / 100);\n}\n", `cart.total / 100);
  root.querySelector(".shipping").textContent = shippingHint(cart);
}

function shippingHint({ subtotal, freeShippingFrom }) {
  const missing = freeShippingFrom - subtotal;
  return missing > 0 ? "Add " + money.format(missing / 100) + " for free shipping" : "Shipping is free";
}
`),
			do("say", "The cart now says how much is missing, or that shipping is free. I did not run the checks again."),
		},
	}, {
		prompt: "Set the threshold in the deployment, and note the change for the release.", pace: pace,
		steps: []step{
			do("edit", "infra/compose.yaml", "      CURRENCY: EUR\n", "      CURRENCY: EUR\n      FREE_SHIPPING_FROM: \"5000\"\n"),
			do("shell", `printf '# Changes\n\n- Shipping is free from 50 euros.\n' > CHANGELOG.md`),
			do("shell", check),
			do("say", "The deployment sets FREE_SHIPPING_FROM, and CHANGELOG.md has the note. All three checks pass."),
		},
	}}
}
