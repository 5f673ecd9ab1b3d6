package cluster

import (
	"sync"
	"time"
)

// backoff keeps, for each key, a pause that doubles with every failure.
type backoff[K comparable] struct {
	first, longest time.Duration

	mu     sync.Mutex
	pauses map[K]pause
}

type pause struct {
	length time.Duration
	end    time.Time
}

// extend starts the key's next pause, unless one is running.
func (b *backoff[K]) extend(key K) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pauses == nil {
		b.pauses = map[K]pause{}
	}
	if last := b.pauses[key]; !time.Now().Before(last.end) {
		length := min(max(2*last.length, b.first), b.longest)
		b.pauses[key] = pause{length, time.Now().Add(length)}
	}
}

// remaining is zero if the key is not paused.
func (b *backoff[K]) remaining(key K) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return max(time.Until(b.pauses[key].end), 0)
}

func (b *backoff[K]) reset(key K) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.pauses, key)
}
