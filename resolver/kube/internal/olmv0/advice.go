package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// generatedAnnotation marks the Subscriptions that OLM makes for dependencies.
const generatedAnnotation = "olm.generated-by"

func (in *inspection) advise(ctx context.Context, l *findingList) {
	in.adviseOnClusterUpgrade(ctx, l)
	for _, s := range in.first.State.Subscriptions {
		if object := in.ns.Subscriptions[s.Name].Object; object != nil && object.Spec != nil && object.Annotations[generatedAnnotation] == "" {
			in.adviseOnApproval(l, object)
			in.adviseOnStartingCSV(l, s, isManual(object))
		}
		in.adviseOnExtensionsCRDs(l, s)
		in.adviseOnMissingChannel(ctx, l, s)
		in.adviseOnNewerChannel(ctx, l, s)
	}
}

// adviseOnClusterUpgrade judges the bundles that the namespace ends with, and those that stay until an upgrade is approved.
func (in *inspection) adviseOnClusterUpgrade(ctx context.Context, l *findingList) {
	users, release := l.usersAt(in.way.End), in.nextRelease.version
	for _, b := range in.way.End.Answer.Kept {
		f, blocks := in.blockFinding(b)
		if !blocks {
			continue
		}
		step := advice("ask its publisher for a version that supports " + release)
		if holders := users.holders[b.Name()]; len(holders) > 0 {
			move := in.findMove(ctx, in.subscription(holders[0]), "", in.allowsNextRelease)
			if !move.found() {
				move = in.findLaterMove(ctx, holders[0], b, in.allowsNextRelease)
			}
			step = move.or(step)
		} else if len(users.concerned(b.Name())) == 0 {
			step.text = "it has no Subscription, so nothing upgrades it: replace it by a version that supports " + release
		}
		l.addAbout(users, b.Name(), step.in(f))
	}
	for _, s := range in.first.State.Subscriptions {
		now, _ := in.way.First().Answer.Verdict(s.Name)
		end, _ := in.way.End.Answer.Verdict(s.Name)
		if now.Installed == nil || end.Bundle == nil || !in.allowsNextRelease(end.Bundle) {
			continue
		}
		_, stopped := l.firstError(s.Name, func(finding.Finding) bool { return true })
		if f, blocks := in.blockFinding(now.Installed); blocks && (stopped || in.manual != nil) {
			changes := in.changesFor(s.Name)
			first := slices.IndexFunc(changes, func(c resolver.Change) bool { return in.allowsNextRelease(c.Bundle) })
			if first >= 0 {
				l.add(s.Name, advice("upgrade it as far as "+text.Bundle(changes[first].Bundle)+", which supports "+release).in(f))
			}
		}
	}
}

func (in *inspection) allowsNextRelease(b *catalog.Bundle) bool {
	return in.nextRelease.allows == nil || in.nextRelease.allows(b) == nil
}

func (in *inspection) blockFinding(b *catalog.Bundle) (f finding.Finding, blocks bool) {
	limit, count := b.Property("olm.maxOpenShiftVersion")
	if count > 0 && in.nextRelease.allows == nil {
		in.skipped.add(skippedCheck{lackOpenShiftVersion, b.Name()})
	}
	if count == 0 || in.allowsNextRelease(b) {
		return f, false
	}
	return finding.Finding{
		Code: finding.BlocksClusterUpgrade, Severity: resolver.SeverityWarning, Cause: in.csvReference(b.Name()), Bundles: []string{b.Name()},
		Message: fmt.Sprintf("%s blocks the cluster's upgrade to OpenShift %s: its olm.maxOpenShiftVersion is %s",
			text.Bundle(b), in.nextRelease.version, strings.Trim(limit, `"`)),
	}, true
}

// adviseOnExtensionsCRDs warns of a new operator whose CRD belongs to a ClusterExtension. OLM v0 does not notice, and overwrites it.
func (in *inspection) adviseOnExtensionsCRDs(l *findingList, s resolver.Subscription) {
	changes := in.changesFor(s.Name)
	if len(changes) == 0 || changes[0].Replaces != nil {
		return
	}
	for _, api := range changes[0].Bundle.APIs() {
		crd := in.checks.crds[schema.GroupKind{Group: api.Group, Kind: api.Kind}]
		if crd == nil || crd.Labels[store.OwnerLabel] == "" {
			continue
		}
		owner := crd.Labels[store.OwnerLabel]
		l.add(s.Name, finding.Finding{
			Code: finding.APIOwnedElsewhere, Severity: resolver.SeverityWarning, Cause: finding.Reference{Kind: store.ExtensionKind, Name: owner},
			Message: fmt.Sprintf("%s would overwrite CRD %s, which belongs to extension %s", text.Bundle(changes[0].Bundle), crd.Name, owner), Next: "keep only one of the two",
		})
		return
	}
}

func (in *inspection) adviseOnApproval(l *findingList, s *v1alpha1.Subscription) {
	manual := in.manual
	if manual == nil || isManual(s) {
		return
	}
	l.add(s.Name, finding.Finding{
		Code: finding.MixedApproval, Severity: resolver.SeverityWarning, Cause: in.subscriptionReference(manual.Name),
		Message: fmt.Sprintf("Automatic approval has no effect in %s: subscription %q is Manual, and OLM makes one plan for a namespace", in.namespace, manual.Name),
		Next:    "give all the subscriptions there the same approval, or give the Manual ones a namespace of their own",
	})
}

func (in *inspection) adviseOnStartingCSV(l *findingList, s resolver.Subscription, manual bool) {
	if s.StartingCSV == "" {
		return
	}
	now, _ := in.way.First().Answer.Verdict(s.Name)
	end, _ := in.way.End.Answer.Verdict(s.Name)
	var start *catalog.Bundle
	if pkg := in.packageOf(s); pkg != nil {
		start = pkg.Bundle(s.StartingCSV)
	}
	f := finding.Finding{Code: finding.StartingCSVIsNoPin, Severity: resolver.SeverityNote, Cause: in.subscriptionReference(s.Name)}
	upgrades := slices.ContainsFunc(in.changesFor(s.Name), func(c resolver.Change) bool { return c.Replaces != nil })
	switch {
	case !manual && upgrades && (start == nil || versions.Above(end.Bundle, start)):
		f.Message = "startingCSV " + s.StartingCSV + " is no pin: Automatic approval takes it on to " + text.Bundle(end.Bundle)
		f.Next = "to stay at one version, set installPlanApproval to Manual"
	case now.Installed != nil && start != nil && versions.Above(start, now.Installed):
		f.Message = "startingCSV " + s.StartingCSV + " has no effect: it only chooses the first install, and " + text.Bundle(now.Installed) + " is installed"
		f.Next = "to reach that version and stay, approve the upgrades one by one, with Manual approval"
	default:
		return
	}
	l.add(s.Name, f)
}

func (in *inspection) adviseOnMissingChannel(ctx context.Context, l *findingList, s resolver.Subscription) {
	pkg := in.packageOf(s)
	if s.Channel != "" || pkg == nil || pkg.DefaultChannel() == nil {
		return
	}
	home, changes := pkg.DefaultChannel(), in.changesFor(s.Name)
	i := slices.IndexFunc(changes, func(c resolver.Change) bool { return c.Channel != home })
	if i < 0 {
		return
	}
	step, _ := in.tryMove(ctx, trial{edit: in.toChannel(s, home)})
	l.add(s.Name, step.or(advice("name the channel that it should follow in spec.channel")).in(finding.Finding{
		Code: finding.LeavesDefaultChannel, Severity: resolver.SeverityWarning, Cause: in.subscriptionReference(s.Name), Bundles: []string{changes[i].Bundle.Name()},
		Message: fmt.Sprintf("it names no channel, so it leaves the default one, %s, for %s in channel %s", home.Name(), text.Bundle(changes[i].Bundle), changes[i].Channel.Name()),
	}))
}

func (in *inspection) adviseOnNewerChannel(ctx context.Context, l *findingList, s resolver.Subscription) {
	v, _ := in.ours.Result.Verdict(s.Name)
	pkg := in.packageOf(s)
	if v.Outcome != resolver.OutcomeUpToDate || pkg == nil || pkg.DefaultChannel() == nil || pkg.DefaultChannel().Matches(in.first.State.AvoidChannels) {
		return
	}
	channel := pkg.DefaultChannel()
	successor := channel.BestSuccessor(v.Installed)
	if successor == nil {
		return
	}
	step, obstacle := in.tryMove(ctx, trial{edit: in.toChannel(s, channel)})
	if obstacle != "" {
		step = advice("stay on this channel for now: on that one, " + obstacle)
	}
	l.add(s.Name, step.or(advice("check what that channel would bring before moving to it")).in(finding.Finding{
		Code: finding.NewerChannel, Severity: resolver.SeverityNote, Cause: in.subscriptionReference(s.Name),
		Message: fmt.Sprintf("%s is the last in channel %s, but the default channel, %s, offers %s",
			text.Bundle(v.Installed), s.Channel, channel.Name(), text.Version(successor)),
	}))
}
