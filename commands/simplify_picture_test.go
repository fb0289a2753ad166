package commands

import (
	"testing"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
)

func TestPictureAsksForTheSpanUnlessBothEndsAreGiven(t *testing.T) {
	var picture pictureFlags
	picture.declare(new(call))
	var plan pipeline.Plan
	picture.plan(new(pipeline.Input), &plan, []algo.Column{{}})
	if !plan.Needs.Span || plan.NewReducer == nil {
		t.Errorf("the plan is %+v", plan)
	}
}
