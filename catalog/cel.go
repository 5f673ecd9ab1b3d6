package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/blang/semver/v4"
	"github.com/go-json-experiment/json"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	celScanFactor   = 100 // how many evaluations at the cost limit one search may spend
	celBytesPerTerm = 32  // how much of Limits.ConstraintBytes a rule needs for each term
)

var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("properties", cel.ListType(cel.MapType(cel.StringType, cel.DynType))),
		cel.Function("semver_compare", cel.Overload("semver_compare_dyn_dyn",
			[]*cel.Type{cel.DynType, cel.DynType}, cel.IntType, cel.BinaryBinding(compareVersions))),
	)
})

func compareVersions(left, right ref.Val) ref.Val {
	if left.Type().HasTrait(traits.IterableType) || right.Type().HasTrait(traits.IterableType) {
		return types.NewErr("a list or map is not a version")
	}
	a, errA := semver.ParseTolerant(fmt.Sprint(left.Value()))
	b, errB := semver.ParseTolerant(fmt.Sprint(right.Value()))
	if err := errors.Join(errA, errB); err != nil {
		return types.WrapErr(err)
	}
	return types.Int(a.Compare(b))
}

type celRule struct {
	source    string
	program   func() (cel.Program, error) // compiles it, once
	costLimit uint64
}

func newCELRule(source string, limits Limits) *celRule {
	return &celRule{source, sync.OnceValues(func() (cel.Program, error) { return compileCEL(source, limits) }), limits.CELCost}
}

func compileCEL(source string, limits Limits) (cel.Program, error) {
	env, err := celEnvironment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Parse(source)
	if issues.Err() == nil {
		most := limits.ConstraintBytes / celBytesPerTerm
		if inlinedSize(ast.NavigateAST(checked.NativeRep()), nil, most) > most {
			return nil, fmt.Errorf("its CEL rule is %w of %d terms", document.ConstraintBytes, most)
		}
		checked, issues = env.Check(checked)
	}
	if issues.Err() != nil {
		return nil, fmt.Errorf("its CEL rule does not compile: %s", issues.Errors()[0].Message)
	}
	if !checked.OutputType().IsExactType(cel.BoolType) {
		return nil, fmt.Errorf("its CEL rule gives %s, not bool", checked.OutputType())
	}
	program, err := env.Program(checked, cel.CostLimit(limits.CELCost), cel.CostTracking(deepCost{limits.CELCost}))
	if err != nil {
		return nil, fmt.Errorf("its CEL rule does not compile: %w", err)
	}
	return program, nil
}

// celMeter adds up the cost of a series of evaluations. Once it has either
// error, no further rule is run.
type celMeter struct {
	spent   uint64
	err     error // the rules cost too much
	stopped error // the context ended
}

// matches treats a rule that fails on a bundle as one that does not match it.
func (r *celRule) matches(ctx context.Context, b *Bundle, meter *celMeter) bool {
	meter.stopped = ctx.Err()
	if meter.err != nil || meter.stopped != nil {
		return false
	}
	program, err := r.program()
	if err != nil {
		return false
	}
	properties := make([]ref.Val, len(b.properties))
	for i, p := range b.properties {
		properties[i] = p.forCEL()
	}
	result, details, err := program.Eval(map[string]any{"properties": types.NewRefValList(types.DefaultTypeAdapter, properties)})
	if cost := details.ActualCost(); cost != nil {
		meter.spent += *cost
	}
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled || meter.spent/celScanFactor > r.costLimit {
		meter.err = fmt.Errorf("the cost of its CEL rule is %w of %d", document.CELCost, r.costLimit)
	}
	return err == nil && result == types.True
}

func (p *property) forCEL() ref.Val {
	if known := p.celValue.Load(); known != nil {
		return *known
	}
	var value any
	_ = json.Unmarshal([]byte(p.value), &value, document.Lenient) // at worst a number overflows, and rules see null
	decoded := types.DefaultTypeAdapter.NativeToValue(map[string]any{"type": p.propertyType, "value": value})
	p.celValue.Store(&decoded)
	return decoded
}
