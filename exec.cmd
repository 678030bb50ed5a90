@rem Lets the npm scripts that begin with "exec" run on Windows, which has no such command.
@%*
