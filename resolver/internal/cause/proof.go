package cause

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Proof shows that a subscription can have none of some candidates. With no
// Clashes, they need what nothing provides.
type Proof struct {
	Branch
	Rivals  []Rival
	Clashes []Clash
}

// Branch is some candidates, with those of their requirements that a proof rests on.
type Branch struct {
	Candidates []Located
	Needs      []Need
}

// Need is a requirement of some of a branch's candidates. Its own Branch has its providers.
type Need struct {
	Requirement *catalog.Requirement
	Requirers   []Located
	Branch
	// Absence is set if it has no provider.
	Absence *Absence
	// Repeated says that the proof has it already, and its Branch with it.
	Repeated bool
}

// Absence is what a search found in place of a provider.
type Absence struct {
	Searched []*intake.Catalog
	// Unknown are the failed catalogs, if their content could change the verdict.
	Unknown    []*intake.Catalog
	Ineligible []Exclusion
	Skipped    []Skip
	// OtherVersions are those that there are of a required package.
	OtherVersions []Located
	// Err says why some catalog was not searched.
	Err error
}

// Exclusion is an ineligible bundle.
type Exclusion struct {
	Located
	Err error
}

// Rival is something else that has to be there.
type Rival struct {
	// Subscription is nil for an unowned install.
	Subscription *intake.Subscription
	Standing     Standing
	// Reason is why it Stays, unless it is up to date.
	Reason reason.Reason
	// Ending is the bundle that it ends with.
	Ending Located
	Branch
}

// Standing says what choice a rival has.
type Standing uint8

// The standings.
const (
	Stays     Standing = iota // none
	Follows                   // any of its candidates
	HasChosen                 // it came first, and another choice would have let the subject through
)

// Clash is a package or API with the bundles of a proof that share it.
type Clash struct {
	Claim   intake.Claim
	Members []Located
}

// Absent returns the requirements that have no provider, in the order stated.
func (b *Branch) Absent() (absent []Need) {
	for _, need := range b.Needs {
		if need.Absence != nil {
			absent = append(absent, need)
		}
		absent = append(absent, need.Absent()...)
	}
	return absent
}

// Size is about how many lines it takes to state.
func (p *Proof) Size() int {
	size := p.size() + len(p.Clashes)
	for _, rival := range p.Rivals {
		size += 1 + rival.size()
	}
	return size
}

func (b *Branch) size() (size int) {
	for _, need := range b.Needs {
		size += 1 + need.size()
		if need.Absence != nil {
			size += 1 + len(need.Absence.Unknown) + min(len(need.Absence.Ineligible), 1)
		} else if !need.Repeated && need.Requirement.Package() == "" {
			size++
		}
	}
	return size
}
