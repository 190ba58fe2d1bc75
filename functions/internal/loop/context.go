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
// other code it remembers the task alone, which allocates nothing.
type continuation struct {
	task    *Task
	context any
}

func (t tracker) Grab() any {
	if t.context == nil {
		return t.current
	}
	return continuation{t.current, t.context}
}

func (t tracker) Exited() { t.current, t.context = t.owner, nil }

func (t tracker) Resumed(grabbed any) {
	c, ok := grabbed.(continuation)
	if !ok {
		c.task, _ = grabbed.(*Task)
	}
	if t.context = c.context; c.task != nil {
		t.current = c.task
		c.task.touch()
	}
}
