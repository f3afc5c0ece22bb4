package views

import "context"

type phoneKey struct{}

// OnPhone marks a context as that of a paired phone's request.
func OnPhone(ctx context.Context) context.Context { return context.WithValue(ctx, phoneKey{}, true) }

// ForPhone reports whether a view is drawn for the phone listener, where it must offer only what a phone may do.
func ForPhone(ctx context.Context) bool { return ctx.Value(phoneKey{}) != nil }
