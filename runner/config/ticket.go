package config

import (
	"crypto/hmac"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

const ticketLife = 2 * time.Minute

// Ticket stands in for the token for a short while. It goes on a browser's command line, which other users can read.
func Ticket(token string) string { return ticketUntil(time.Now().Add(ticketLife).Unix(), token) }

// ValidTicket reports whether a ticket was made from this token and is still good.
func ValidTicket(ticket, token string) bool {
	prefix, _, _ := strings.Cut(ticket, "-")
	until, err := strconv.ParseInt(prefix, 10, 64)
	return err == nil && time.Now().Unix() <= until && hmac.Equal([]byte(ticket), []byte(ticketUntil(until, token)))
}

func ticketUntil(until int64, token string) string {
	text := strconv.FormatInt(until, 10)
	return text + "-" + hex.EncodeToString(Key(token).Sign("ticket", text))
}
