// Package feed says that something changed, to whoever listens.
//
// A message carries no data: a listener loads what it needs. Publishing never blocks, and repeats
// of a topic merge while a listener is busy, so a slow listener costs nothing and misses nothing.
package feed

import (
	"maps"
	"slices"
	"sync"
)

// Kind is a sort of thing that changes.
type Kind string

// The kinds that the core publishes. Their ids are run ids.
const (
	Run    Kind = "run"    // its row changed, appeared or was deleted
	Hook   Kind = "hook"   // a hook reported, or stopped waiting
	Screen Kind = "screen" // its screen changed
	Turn   Kind = "turn"   // one of its turns changed
)

// Topic names one thing. To a listener, an empty ID stands for all things of the kind.
type Topic struct {
	Kind Kind
	ID   string
}

// Covers reports whether a listener to t hears of changed.
func (t Topic) Covers(changed Topic) bool {
	return t.Kind == changed.Kind && (t.ID == "" || t.ID == changed.ID)
}

// Feed connects publishers to listeners. Its zero value is ready for use.
type Feed struct {
	mu        sync.Mutex
	listeners []*Listener
}

// Listener collects the changes to some topics.
type Listener struct {
	C       chan struct{} // receives after a change
	feed    *Feed
	topics  []Topic
	changed map[Topic]bool
}

// Publish tells listeners that a thing changed. Call it after the change is committed.
func (f *Feed) Publish(kind Kind, id string) {
	changed := Topic{kind, id}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, l := range f.listeners {
		if !slices.ContainsFunc(l.topics, func(t Topic) bool { return t.Covers(changed) }) {
			continue
		}
		l.changed[changed] = true
		select {
		case l.C <- struct{}{}:
		default:
		}
	}
}

// Listen starts listening to topics. The caller must Close the listener.
func (f *Feed) Listen(topics ...Topic) *Listener {
	l := &Listener{C: make(chan struct{}, 1), feed: f, topics: topics, changed: map[Topic]bool{}}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listeners = append(f.listeners, l)
	return l
}

// Take returns what changed since the last call.
func (l *Listener) Take() []Topic {
	l.feed.mu.Lock()
	defer l.feed.mu.Unlock()
	changed := slices.Collect(maps.Keys(l.changed))
	clear(l.changed)
	return changed
}

// Close stops the listener.
func (l *Listener) Close() {
	l.feed.mu.Lock()
	defer l.feed.mu.Unlock()
	l.feed.listeners = slices.DeleteFunc(l.feed.listeners, func(other *Listener) bool { return other == l })
}
