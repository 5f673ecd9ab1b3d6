package cache

import (
	"slices"
	"sync"

	"github.com/bulkhead/bulkhead/catalog"
)

// table finds entries without locking. Each namespace has an immutable list,
// sorted by name, which a change swaps whole; so neither reading nor changing
// one namespace costs more for the others. Changes must not be concurrent.
type table struct {
	namespaces sync.Map // of string to []*entry
}

func (t *table) in(namespace string) []*entry {
	value, _ := t.namespaces.Load(namespace)
	entries, _ := value.([]*entry)
	return entries
}

func (t *table) search(id catalog.ID) (entries []*entry, i int, found bool) {
	entries = t.in(id.Namespace)
	i, found = slices.BinarySearchFunc(entries, id, func(e *entry, id catalog.ID) int { return e.id.Compare(id) })
	return entries, i, found
}

func (t *table) get(id catalog.ID) *entry {
	if entries, i, found := t.search(id); found {
		return entries[i]
	}
	return nil
}

// list returns the entries of the namespaces, or of all if none is named, by ID.
func (t *table) list(namespaces []string) []*entry {
	names := append(make([]string, 0, 4), namespaces...)
	if len(namespaces) == 0 {
		for name := range t.namespaces.Range {
			names = append(names, name.(string))
		}
	}
	slices.Sort(names)
	var entries []*entry
	for _, name := range slices.Compact(names) {
		entries = append(entries, t.in(name)...)
	}
	return entries
}

// put adds e, in place of any entry with its ID.
func (t *table) put(e *entry) {
	entries, i, found := t.search(e.id)
	after := entries[i:]
	if found {
		after = after[1:]
	}
	t.namespaces.Store(e.id.Namespace, slices.Concat(entries[:i], []*entry{e}, after))
}

// delete removes an entry that is present.
func (t *table) delete(id catalog.ID) {
	if entries, i, _ := t.search(id); len(entries) > 1 {
		t.namespaces.Store(id.Namespace, slices.Concat(entries[:i], entries[i+1:]))
	} else {
		t.namespaces.Delete(id.Namespace)
	}
}
