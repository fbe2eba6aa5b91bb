import type { JSX, TargetedSubmitEvent } from "preact";
import { useState } from "preact/hooks";
import { call } from "./api";
import { beginSignIn, type Ending } from "./login";

export function SignIn({ ending }: { ending?: Ending }): JSX.Element {
  const [problem, setProblem] = useState(ending?.reason);
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const fields = new URLSearchParams(
      [...new FormData(event.currentTarget)].map(([name, text]) => [name, String(text)]),
    );
    call<string>("/api/sign-in", { method: "POST", body: fields }).then(
      (token) => beginSignIn(token, fields.get("user") ?? "", ending),
      ({ message }: Error) => setProblem(message),
    );
  };
  return (
    <form class="sign-in" onSubmit={submit}>
      <h1>sixty</h1>
      {problem && (
        <p role="alert" class="problem">
          {problem}
        </p>
      )}
      <label>
        Login <input name="user" autocomplete="username" defaultValue={ending?.login} required />
      </label>
      <label>
        Password <input name="password" type="password" autocomplete="current-password" required />
      </label>
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}
