package resolver

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// RemedyKind says what a Remedy changes. More may be added.
type RemedyKind string

// The kinds of remedy.
const (
	RemedyChannel      RemedyKind = "Channel"      // follow another channel
	RemedyCatalog      RemedyKind = "Catalog"      // use another catalog, and perhaps another channel
	RemedyPackage      RemedyKind = "Package"      // correct the package's name, and perhaps the channel
	RemedyVersionRange RemedyKind = "VersionRange" // widen the version range
	RemedyStartingCSV  RemedyKind = "StartingCSV"  // drop the startingCSV, or name one
	RemedyRemove       RemedyKind = "Remove"       // delete a subscription, and perhaps its CSV
)

// Remedy is an edit to one subscription that gets the explained one a better
// verdict. It blocks or holds no other, and breaks no installed bundle's requirement.
type Remedy struct {
	Kind RemedyKind
	// Subscription is the one to edit, as it should become, or the one to remove.
	// It is the explained one or one in its way.
	Subscription Subscription
	// Uninstalls is the CSV that must go with a removed subscription, or nil.
	Uninstalls *catalog.Bundle
	// Bundle is what the explained subscription then ends with.
	Bundle *catalog.Bundle
	// Then, if the way leads through other channels, has the switches that must
	// follow. The last is back to the channel that the subscription has now.
	Then []Switch
	// Unstable names the channels on its way that are less stable than the
	// subscription's present one: see [catalog.Package.LeavesStable].
	Unstable []string
	// Behind is the head that Subscription was aiming for, if the edit leaves it short
	// of that by a major version, or by more than two minor ones.
	Behind *catalog.Bundle
}

// Switch is a change of channel, to make once a subscription has reached a bundle.
type Switch struct {
	At      *catalog.Bundle
	Channel string
	// Midway says that the channel that it leaves would upgrade it further, so
	// the upgrades before this switch must be approved by hand.
	Midway bool
}

// String words the remedy as an instruction.
func (r Remedy) String() string {
	steps := []string{r.edit()}
	switch {
	case r.Bundle == nil:
	case r.Kind != RemedyRemove && r.Bundle.Name() == cmp.Or(r.Subscription.CurrentCSV, r.Subscription.InstalledCSV):
		steps[0] += ", to stay at " + text.Bundle(r.Bundle)
	default:
		steps[0] += ", to get " + text.Bundle(r.Bundle)
	}
	for i, next := range r.Then {
		direction := "on"
		if i == len(r.Then)-1 {
			direction = "back"
		}
		if next.Midway {
			steps = append(steps, "approve its upgrades by hand")
		}
		steps = append(steps, fmt.Sprintf("once it has %s, move it %s to channel %s", text.Version(next.At), direction, next.Channel))
	}
	for _, channel := range r.Unstable {
		steps = append(steps, channel+" is an unstable channel")
	}
	if r.Behind != nil {
		steps = append(steps, "that leaves it far behind "+text.Version(r.Behind))
	}
	return text.Plain(strings.Join(steps, "; "))
}

func (r Remedy) edit() string {
	switch s := r.Subscription; {
	case r.Kind == RemedyChannel:
		return fmt.Sprintf("move subscription %q to channel %s", s.Name, s.Channel)
	case r.Kind == RemedyCatalog && s.Channel == "":
		return fmt.Sprintf("move subscription %q to catalog %s", s.Name, s.Catalog)
	case r.Kind == RemedyCatalog:
		return fmt.Sprintf("move subscription %q to catalog %s, channel %s", s.Name, s.Catalog, s.Channel)
	case r.Kind == RemedyPackage && s.Channel != "":
		return fmt.Sprintf("change the package of subscription %q to %s, channel %s", s.Name, s.Package, s.Channel)
	case r.Kind == RemedyPackage:
		return fmt.Sprintf("change the package of subscription %q to %s", s.Name, s.Package)
	case r.Kind == RemedyVersionRange:
		return fmt.Sprintf("widen the version range of subscription %q to %q", s.Name, s.VersionRange)
	case r.Kind == RemedyStartingCSV && s.StartingCSV == "":
		return fmt.Sprintf("remove the startingCSV of subscription %q", s.Name)
	case r.Kind == RemedyStartingCSV:
		return fmt.Sprintf("set the startingCSV of subscription %q to %s", s.Name, s.StartingCSV)
	case r.Kind == RemedyRemove && r.Uninstalls == nil:
		return fmt.Sprintf("delete subscription %q", s.Name)
	case r.Kind == RemedyRemove:
		return fmt.Sprintf("delete subscription %q and its CSV %s", s.Name, r.Uninstalls.Name())
	default:
		return string(r.Kind)
	}
}
