// Package forest divides numbered elements into disjoint sets.
package forest

// Forest is a union-find structure: each element holds its parent.
type Forest []int

// New returns one set for each of the elements 0 to size-1.
func New(size int) Forest {
	f := make(Forest, size)
	for i := range f {
		f[i] = i
	}
	return f
}

// Find returns the element that stands for i's set.
func (f Forest) Find(i int) int {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// Union merges the sets of two elements.
func (f Forest) Union(a, b int) { f[f.Find(b)] = f.Find(a) }

// Sets returns them all, each in ascending order, by their first elements.
func (f Forest) Sets() (sets [][]int) {
	place := make([]int, len(f)) // one more than a root's index in sets
	for i := range f {
		root := f.Find(i)
		if place[root] == 0 {
			sets = append(sets, nil)
			place[root] = len(sets)
		}
		sets[place[root]-1] = append(sets[place[root]-1], i)
	}
	return sets
}
