package manifest

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// cause is a reason for a finding about the input. Its findings share a code, a Cause and
// a next step, so that a report can count them.
type cause struct {
	code finding.Code
	kind string
	next string
}

// What may be or change an object that people declare, and was not read.
var (
	causeTemplate       = cause{finding.NotRead, "Template", "render it, as with helm template, check the output, and exclude the source"}
	causeParameter      = cause{finding.NotRead, "TemplateParameter", "check the output of oc process, and exclude the source"}
	causePolicyTemplate = cause{finding.NotRead, "PolicyTemplate", "check the objects that the policy makes on a cluster, and exclude its file"}
	causeSelector       = cause{finding.NotRead, "PolicySelector", "give it a name and a namespace, or check the objects that the policy makes on a cluster"}
	causeLookup         = cause{finding.NotRead, "PolicyLookup", "give spec.subscription a source and a sourceNamespace"}
	causeGenerator      = cause{finding.NotRead, "PolicyGenerator", "check the policies that it generates, and exclude their sources"}
	causeKustomization  = cause{finding.NotRead, "Kustomization", "check the output of kustomize build, and exclude its sources"}
	causePatch          = cause{finding.NotRead, "Patch", "check it together with the object that it alters, or exclude it"}
	causeEmbedded       = cause{finding.NotRead, "Embedded", "check the manifests that come of it, and exclude its file"}
	causeLink           = cause{finding.NotRead, "Link", "mend the link, or exclude it"}
	causeDamaged        = cause{finding.NotRead, "Damaged", "correct it, or fetch it again"}
)

// What is left out, or assumed, with no harm.
var (
	causeOtherFiles       = cause{finding.PassedOver, "OtherFiles", "to see why one is passed over, check it by itself"}
	causeFragment         = cause{finding.PassedOver, "Fragment", "if it is meant to make an object, give it a name and a spec"}
	causeDisabled         = cause{finding.PassedOver, "DisabledPolicy", "check it again with spec.disabled false"}
	causeIdle             = cause{finding.PassedOver, "IdlePolicy", "check it again once that policy is enabled and enforced"}
	causeGuessedNamespace = cause{finding.NotChecked, "PolicyNamespace", "give spec.subscription a namespace"}
	causeRedefined        = cause{finding.Redefined, "Redefinition", "if they are meant for different clusters, check each cluster's files apart"}
)

// finding takes "" for a namespace that is not known.
func (c cause) finding(at catalog.Position, namespace, message string) finding.Finding {
	f := finding.Finding{
		Code: c.code, Severity: resolver.SeverityNote, Subject: finding.Subject{Namespace: literal(namespace)},
		Position: at, Cause: finding.Reference{Kind: c.kind}, Message: text.Plain(message), Next: c.next,
	}
	switch c.code {
	case finding.NotRead:
		f.Severity = resolver.SeverityError
	case finding.Redefined:
		f.Severity = resolver.SeverityWarning
	}
	return f
}

func (s *Set) report(c cause, at catalog.Position, namespace, message string) {
	s.Findings = append(s.Findings, c.finding(at, namespace, message))
}
