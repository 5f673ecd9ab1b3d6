// Package group gathers like items, so that a report can say a shared thing once.
package group

// By gathers the items of equal key, in order of first appearance.
func By[Item any, Key comparable](items []Item, keyOf func(Item) Key) (groups [][]Item) {
	indexes := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		i, known := indexes[key]
		if !known {
			i, indexes[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
