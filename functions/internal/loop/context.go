package loop

// Context returns what SetContext last gave the running code, or the code that
// it continues through an await, a then or a timer. Each event begins with nil.
func (l *Loop) Context() any { return l.context }

// SetContext sets what Context returns from here on.
func (l *Loop) SetContext(context any) { l.context = context }

// tracker follows a task through promises. One request can settle a promise
// that another awaits, and the code that resumes must act for the latter.
type tracker struct{ *Loop }

// continuation is what a promise remembers of code that has a context. For
// other code it remembers the visit or the task alone, which allocates nothing.
type continuation struct {
	task    *Task
	visit   *Visit
	context any
}

func (t tracker) Grab() any {
	switch {
	case t.context != nil:
		return continuation{t.current, t.visit, t.context}
	case t.visit != nil && t.visit.task == t.current:
		return t.visit
	}
	return t.current
}

func (t tracker) Exited() { t.current, t.visit, t.context = t.owner, nil, nil }

func (t tracker) Resumed(grabbed any) {
	var c continuation
	switch grabbed := grabbed.(type) {
	case continuation:
		c = grabbed
	case *Visit:
		c.task, c.visit = grabbed.task, grabbed
	case *Task:
		c.task = grabbed
	}
	if t.visit, t.context = c.visit, c.context; c.task != nil {
		t.current = c.task
		c.task.touch()
	}
}
