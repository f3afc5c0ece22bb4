package feed

import (
	"slices"
	"testing"
)

func TestABusyListenerGetsEachChangeOnce(t *testing.T) {
	var f Feed
	one, every := f.Listen(Topic{Run, "a"}), f.Listen(Topic{Kind: Run})
	for range 1000 {
		f.Publish(Run, "a")
		f.Publish(Run, "b")
		f.Publish(Turn, "a")
	}
	<-one.C
	if got := one.Take(); !slices.Equal(got, []Topic{{Run, "a"}}) {
		t.Errorf("the listener to one run got %v", got)
	}
	if got := every.Take(); len(got) != 2 {
		t.Errorf("the listener to all runs got %v", got)
	}
	one.Close()
	f.Publish(Run, "a")
	if got := one.Take(); len(got) != 0 {
		t.Errorf("a closed listener got %v", got)
	}
}
