const money = new Intl.NumberFormat("en", { style: "currency", currency: "EUR" });

export function renderCart(cart, root) {
  root.querySelector(".count").textContent = `${cart.items.length} items`;
  root.querySelector(".total").textContent = money.format(cart.total / 100);
}
