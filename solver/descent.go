package solver

import (
	"context"
	"slices"
)

// descent makes the choices in queue order, always taking the first candidate
// that fits. At a dead end it returns to the latest pick that had a part in it,
// which skips no solution. So a descent that ends proves its answer.
type descent struct {
	epoch  uint32
	queue  []item
	frames []frame
	// blame holds, for each frame and then for the item in hand, the earlier
	// picks that ruled out the candidates it passed over.
	blame []culprit
	// fatal is scratch: the needs for which a reopened pick failed.
	fatal []Choice
	// used has every constraint that a refutation rests on, and some more.
	used  Core
	picks []Pick
}

type item struct {
	choice Choice
	owner  int32
}

// culprit is a pick that is to blame, for one of its needs or else for holding a group.
type culprit struct {
	pick int32
	need Choice
}

const holdsGroup Choice = -1

// cursor is the progress on one item.
type cursor struct {
	item      int32
	candidate int32 // the next to try
	blameFrom int32
}

type frame struct {
	cursor
	picked   Var
	queueLen int32 // before the pick's needs joined
}

// descend gives the preferred solution, if it gives any. It is undecided if its
// patience runs out or it is stopped.
func (s *Solver) descend(ctx context.Context, q query) outcome {
	d := &s.descent
	s.undo(0)
	d.epoch++
	d.queue, d.blame, d.used = d.queue[:0], d.blame[:0], Core{d.used.Choices[:0], d.used.Groups[:0]}
	for _, root := range q.roots {
		d.queue = append(d.queue, item{root, -1})
	}
	deadEnds := 0
	for at := (cursor{}); int(at.item) < len(d.queue); {
		it := d.queue[at.item]
		switch s.advance(ctx, q.scope, at, it.choice) {
		case undecided:
			return outcome{answer: undecided}
		case met:
			at = cursor{item: at.item + 1, blameFrom: int32(len(d.blame))}
			continue
		}
		s.blameChoice(it.choice)
		if int(at.blameFrom) == len(d.blame) {
			s.choices[it.choice].deadIn = d.epoch // happens once for each choice, so it is free
		} else {
			deadEnds++
		}
		if deadEnds > s.patience*(1+len(s.vars)/varsPerPatience) {
			return outcome{answer: undecided}
		}
		if it.owner >= 0 {
			d.addBlame(at, culprit{it.owner, it.choice})
		}
		if int(at.blameFrom) == len(d.blame) {
			return outcome{answer: unmet, used: d.used}
		}
		at = s.backjump(at)
	}
	d.picks = d.picks[:0]
	for _, f := range d.frames {
		it := d.queue[f.item]
		d.picks = append(d.picks, Pick{Var: f.picked, Choice: it.choice, Owner: int(it.owner)})
	}
	return outcome{answer: met, picks: d.picks}
}

// advance meets one choice, unless no candidate from the cursor on fits.
func (s *Solver) advance(ctx context.Context, in scope, at cursor, c Choice) answer {
	if !s.step(ctx) {
		return undecided
	}
	candidates := s.candidates(c)
	if at.candidate == 0 {
		for _, v := range candidates {
			if s.vars[v].picked {
				return met
			}
		}
	}
	for _, v := range candidates[at.candidate:] {
		if !s.step(ctx) {
			return undecided
		}
		at.candidate++
		if s.canPick(in, at, v) {
			s.pick(in, at, v)
			return met
		}
	}
	return unmet
}

func (s *Solver) canPick(in scope, at cursor, v Var) bool {
	d, node := &s.descent, s.node(v).Node
	for _, g := range node.Groups {
		holder := s.groups[g].holder - 1
		if holder >= 0 && in.hasGroup(g) && s.exclusive(v, d.frames[holder].picked) {
			d.addBlame(at, culprit{holder, holdsGroup})
			s.blameGroup(g)
			return false
		}
	}
	for _, need := range node.Needs {
		if s.binds(in, need) && (len(s.candidates(need)) == 0 || s.choices[need].deadIn == d.epoch) {
			s.blameChoice(need)
			return false
		}
	}
	return true
}

func (s *Solver) pick(in scope, at cursor, v Var) {
	d, state := &s.descent, &s.vars[v]
	index := int32(len(d.frames))
	d.frames = append(d.frames, frame{at, v, int32(len(d.queue))})
	state.picked = true
	for _, g := range state.Groups {
		if s.groups[g].holder == 0 {
			s.groups[g].holder = index + 1
		}
	}
	for _, need := range state.Needs {
		if s.binds(in, need) {
			d.queue = append(d.queue, item{need, index})
		}
	}
}

// undo takes back the picks from the given index on.
func (s *Solver) undo(from int32) {
	d := &s.descent
	for i := int32(len(d.frames)) - 1; i >= from; i-- {
		state := &s.vars[d.frames[i].picked]
		state.picked = false
		for _, g := range state.Groups {
			if s.groups[g].holder == i+1 {
				s.groups[g].holder = 0
			}
		}
		d.queue = d.queue[:d.frames[i].queueLen]
	}
	d.frames = d.frames[:from]
}

// backjump reopens the latest pick that the failed item blames, and hands it the rest of the blame.
func (s *Solver) backjump(failed cursor) cursor {
	d := &s.descent
	culprits := d.blame[failed.blameFrom:]
	latest := slices.MaxFunc(culprits, func(a, b culprit) int { return int(a.pick - b.pick) }).pick
	reopened, blameEnd := d.frames[latest].cursor, failed.blameFrom
	if int(latest)+1 < len(d.frames) {
		blameEnd = d.frames[latest+1].blameFrom
	}
	d.blame = d.blame[:blameEnd] // appending overwrites only culprits that were already read
	d.fatal = d.fatal[:0]
	for _, c := range culprits {
		if c.pick == latest {
			d.fatal = append(d.fatal, c.need)
		} else {
			d.addBlame(reopened, c)
		}
	}
	s.undo(latest)
	// If only its needs were to blame, the next candidates that have them all would fail alike.
	candidates := s.choices[d.queue[reopened.item].choice].candidates
	for int(reopened.candidate) < len(candidates) && s.needsAll(candidates[reopened.candidate], d.fatal) {
		reopened.candidate++
	}
	return reopened
}

func (s *Solver) needsAll(v Var, needs []Choice) bool {
	for _, need := range needs {
		if need == holdsGroup || !slices.Contains(s.node(v).Needs, need) {
			return false
		}
	}
	return true
}

func (d *descent) addBlame(at cursor, c culprit) {
	if !slices.Contains(d.blame[at.blameFrom:], c) {
		d.blame = append(d.blame, c)
	}
}

func (s *Solver) blameChoice(c Choice) {
	d := &s.descent
	if s.choices[c].blamedIn != d.epoch {
		s.choices[c].blamedIn, d.used.Choices = d.epoch, append(d.used.Choices, c)
	}
}

func (s *Solver) blameGroup(g Group) {
	d := &s.descent
	if s.groups[g].blamedIn != d.epoch {
		s.groups[g].blamedIn, d.used.Groups = d.epoch, append(d.used.Groups, g)
	}
}
