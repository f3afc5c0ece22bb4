package alert

import (
	"bytes"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

const awakeChannel = "Keeping the machine awake"

// awakeCommand holds off sleep for as long as cat runs, which is until its input closes: so also when the server dies.
func awakeCommand(system string) []string {
	if system == "darwin" {
		return []string{"caffeinate", "-i", "cat"}
	}
	return []string{"systemd-inhibit", "--what=idle:sleep", "--who=Viewport", "--why=Agents are at work", "cat"}
}

// keepAwake takes or lets go of the hold on sleep. After a failure it tries again only once the agents have rested.
func (a *Alerts) keepAwake(wanted bool) {
	switch held := a.letGo != nil; {
	case held && !wanted:
		a.letGo()
		a.letGo = nil
	case wanted && !held:
		a.letGo = a.holdAwake()
	}
}

func (a *Alerts) holdAwake() (letGo func()) {
	args := awakeCommand(runtime.GOOS)
	cmd := exec.CommandContext(a.ctx, args[0], args[1:]...)
	var output bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &output, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it cannot ask for a password on the server's terminal
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if a.report(awakeChannel, err); err != nil {
		return func() {}
	}
	a.workers.Go(func() {
		if err := cmd.Wait(); err != nil {
			a.report(awakeChannel, withOutput(output.Bytes(), err))
		}
	})
	return func() { input.Close() }
}
