package terraform

import (
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	unknownVariable   = &values.Cause{Name: "Terraform variable", Cure: "set it in a .tfvars file, and name that with --var-file"}
	dataSource        = &values.Cause{Name: "Terraform data source"}
	resourceAttribute = &values.Cause{Name: "attribute of a Terraform resource"}
	moduleOutput      = &values.Cause{Name: "output of a Terraform module that is not at hand", Cure: fetchModule}
	unknownFunction   = &values.Cause{Name: "Terraform function that is not evaluated", Cure: "write the value out"}
	unknownExpression = &values.Cause{Name: "Terraform expression", Cure: "write the value out"}
	failedExpression  = &values.Cause{Name: "Terraform expression that fails", Cure: "run: terraform validate"}
	unknownCondition  = &values.Cause{Name: "Terraform condition that cannot be worked out", Cure: "set its variables in a .tfvars file"}
	unreadFile        = &values.Cause{Name: "file that is missing or outside the workspace"}
	templateFile      = &values.Cause{Name: "templatefile placeholder", Cure: embedded.RenderFirst}
	reusedValues      = &values.Cause{Name: "reuse_values"}
	unorderedEntries  = &values.Cause{Name: "name that several set entries have", Cure: "keep one, since the provider applies them in no fixed order"}
	offByDefault      = &values.Cause{Name: "release that the defaults of Terraform variables switch off", Cure: "switch it on in a .tfvars file"}
	moduleCall        = &values.Cause{Name: "Terraform module that is not at hand", Cure: fetchModule}
)

const fetchModule = "run terraform init, or name its folder with --source"

// The limits of an evaluation.
const (
	maxCallDepth = 32
	maxInstances = 10_000 // of modules and releases, from one file
	maxBranches  = 32     // that are judged for one release

	maxSize    = 8 << 20 // of a value: see [itemSize]
	maxNesting = 2000    // of expressions, through locals and variables too
	// A step evaluates one expression, or passes one item to a function.
	maxReleaseSteps = 500_000
	maxFileSteps    = 10_000_000
)

var (
	tooDeepCalls     = &values.Cause{Name: fmt.Sprintf("Terraform module calls more than %d levels deep", maxCallDepth)}
	tooManyInstances = &values.Cause{Name: fmt.Sprintf("Terraform file with more than %d instances of modules and releases", maxInstances), Cure: "split the file"}
	tooManyBranches  = &values.Cause{Name: fmt.Sprintf("release with more than %d branches of unknown conditions", maxBranches), Cure: unknownCondition.Cure}
	tooLarge         = &values.Cause{Name: fmt.Sprintf("Terraform value of more than %d MiB", maxSize>>20)}
	tooManySteps     = &values.Cause{Name: "Terraform expression that takes too many steps"}
)
