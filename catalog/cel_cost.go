package catalog

import (
	"maps"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// CEL's own cost limit misses two things. Type checking is not metered, and
// takes time quadratic in a rule's length and exponential in its types. And a
// list that holds another twice costs little to make, but twice as much to
// compare. inlinedSize bounds the first, and deepCost charges for the second.

// inlinedSize counts e's terms as if each loop variable were replaced by what it
// ranges over. It stops counting once past the limit.
func inlinedSize(e ast.NavigableExpr, variables map[string]int, limit int) int {
	size, children := 1, e.Children()
	switch e.Kind() {
	case ast.IdentKind:
		size = max(size, variables[e.AsIdent()])
	case ast.ComprehensionKind:
		size, children = inlinedSize(children[0], variables, limit), children[1:]
		inner := map[string]int{}
		maps.Copy(inner, variables)
		inner[e.AsComprehension().IterVar()], variables = size, inner
	}
	for _, child := range children {
		if size > limit {
			break
		}
		size += inlinedSize(child, variables, limit)
	}
	return size
}

// deepCost charges for every value inside the lists and maps that are joined or compared.
type deepCost struct{ limit uint64 }

// CallCost implements interpreter.ActualCostEstimator. Nil means CEL's usual cost.
func (c deepCost) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	switch function {
	case operators.Add, operators.Equals, operators.NotEquals, operators.In:
		// The right operand bounds a comparison, and is what a loop adds to its result.
		if _, ok := args[len(args)-1].(traits.Iterable); ok {
			return new(c.add(0, args[len(args)-1]))
		}
	}
	return nil
}

func (c deepCost) add(total uint64, value ref.Val) uint64 {
	total++
	if container, ok := value.(traits.Iterable); ok {
		for items := container.Iterator(); total <= c.limit && items.HasNext() == types.True; {
			item := items.Next()
			if entries, ok := value.(traits.Mapper); ok {
				total, item = c.add(total, item), entries.Get(item)
			}
			total = c.add(total, item)
		}
	}
	return total
}
