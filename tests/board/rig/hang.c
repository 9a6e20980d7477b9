/* Hangs for ever. Given a thread's number, it hangs that thread too, and leaves the rest of its process running. */
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments)
{
	if (count != 2)
		return pause();
	pid_t thread = atoi(arguments[1]);
	if (ptrace(PTRACE_SEIZE, thread, 0, 0) || ptrace(PTRACE_INTERRUPT, thread, 0, 0))
		return 1;
	for (int status; waitpid(thread, &status, __WALL) == thread && WIFSTOPPED(status);)
		;
	return 0;
}
