package cache

import (
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// State says how far a catalog can be used.
type State string

// The states of a catalog.
const (
	StateReady    State = "Ready"    // its last fetch succeeded
	StateDegraded State = "Degraded" // it is usable, but its snapshot lists problems that are not harmless
	StateFailed   State = "Failed"   // its last fetch failed, or its first has not finished
)

// Health is what reading a catalog has shown.
type Health struct {
	State State
	// Reason is empty if the catalog is ready, and catalog.ReasonInvalidContent
	// if it is degraded.
	Reason catalog.Reason
	// Message is the error of a failed catalog, or quotes the first problem of a
	// degraded one and counts the others. Another error of the same reason and
	// cause, such as an HTTP status, leaves it, and the view's Err, as they were.
	Message string
	// UID is that of the declaration to which all this applies.
	UID string
	// Stale says that the catalog has failed, but serves its last good snapshot.
	Stale bool
	// Digest is that of the snapshot being served, if there is one.
	Digest string
	// LastAttempt and LastSuccess are when the latest fetch, and the latest
	// successful one, ended. They are zero until one has.
	LastAttempt, LastSuccess time.Time
	// History holds the latest ten changes of State or Reason, oldest first.
	History []Transition
}

// Transition is a catalog's entry into a state.
type Transition struct {
	Time    time.Time
	State   State
	Reason  catalog.Reason
	Message string
}

func (h Health) clone() Health {
	h.History = slices.Clone(h.History)
	return h
}

// assess returns the part of a catalog's health that its view shows.
func assess(view catalog.View) Health {
	h := Health{State: StateReady, Stale: view.Stale}
	if view.Snapshot != nil {
		h.Digest = view.Snapshot.Digest()
	}
	if view.Err != nil {
		h.State, h.Reason, h.Message = StateFailed, catalog.ReasonOf(view.Err), view.Err.Error()
		return h
	}
	faults := 0
	for _, p := range view.Snapshot.Problems() {
		if p.Harmless {
			continue
		}
		faults++
		if faults == 1 {
			h.State, h.Reason, h.Message = StateDegraded, catalog.ReasonInvalidContent, p.String()
		}
	}
	if faults > 1 {
		h.Message += fmt.Sprintf(" (and %d more)", faults-1)
	}
	return h
}

// follow sets h's history to that of the health before it, plus any transition.
func (h *Health) follow(before Health) {
	const kept = 10
	if h.History = before.History; h.State != before.State || h.Reason != before.Reason {
		latest := Transition{Time: time.Now(), State: h.State, Reason: h.Reason, Message: h.Message}
		h.History = slices.Concat(h.History[max(0, len(h.History)+1-kept):], []Transition{latest})
	}
}

// differs ignores the times, which every fetch changes.
func (h Health) differs(other Health) bool {
	return h.State != other.State || h.Reason != other.Reason || h.Message != other.Message || h.Stale != other.Stale || h.Digest != other.Digest
}
