// Package memo remembers what fetches have given: manifests up to a size, and
// failures for a time. Its zero values are ready, and safe for concurrent use.
package memo

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// Failures holds the latest failure under each key.
type Failures[K comparable] struct {
	mu    sync.Mutex
	byKey map[K]failure
	kept  int // after the last sweep
}

type failure struct {
	err   error
	until time.Time
}

// Get returns the key's failure, or nil once its pause is over.
func (f *Failures[K]) Get(key K) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if latest := f.byKey[key]; time.Now().Before(latest.until) {
		return latest.err
	}
	return nil
}

// Put remembers a failure for the length of the pause.
func (f *Failures[K]) Put(key K, err error, pause time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	if f.byKey == nil {
		f.byKey = map[K]failure{}
	}
	if len(f.byKey) > 2*f.kept {
		maps.DeleteFunc(f.byKey, func(_ K, old failure) bool { return now.After(old.until) })
		f.kept = len(f.byKey)
	}
	f.byKey[key] = failure{err, now.Add(pause)}
}

// Manifests holds the manifests of the bundles that were used last, up to 32 MiB
// and 1,024 bundles.
type Manifests[K comparable] struct {
	mu      sync.Mutex
	entries []entry[K] // the most recently used last
	bytes   int
}

type entry[K comparable] struct {
	key       K
	manifests [][]byte
	bytes     int
}

// Get returns what was put under the key, if that is still held.
func (m *Manifests[K]) Get(key K) (manifests [][]byte, held bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.entries, func(e entry[K]) bool { return e.key == key })
	if i < 0 {
		return nil, false
	}
	used := m.entries[i]
	m.entries = append(slices.Delete(m.entries, i, i+1), used)
	return used.manifests, true
}

// Put holds the manifests, in place of those that were used least recently.
func (m *Manifests[K]) Put(key K, manifests [][]byte) {
	const mostBytes, mostBundles = 32 << 20, 1024
	added := entry[K]{key: key, manifests: manifests}
	for _, manifest := range manifests {
		added.bytes += len(manifest)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries, m.bytes = append(m.entries, added), m.bytes+added.bytes
	for m.bytes > mostBytes || len(m.entries) > mostBundles {
		m.bytes -= m.entries[0].bytes
		m.entries = slices.Delete(m.entries, 0, 1)
	}
}
