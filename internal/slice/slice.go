// Package slice has what the standard library's slices lacks.
package slice

// Map returns what convert makes of each item. The result is never nil.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
