import type { JSX, TargetedSubmitEvent } from "preact";
import { useState } from "preact/hooks";
import { call } from "./api";

export function SignIn(): JSX.Element {
  const [problem, setProblem] = useState("");
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)].map(([name, text]) => [name, String(text)]);
    call<string>("/api/sign-in", { method: "POST", body: new URLSearchParams(fields) }).then(
      (token) => {
        sessionStorage.setItem("token", token);
        location.reload();
      },
      ({ message }: Error) => setProblem(message),
    );
  };
  return (
    <form class="sign-in" onSubmit={submit}>
      <h1>sixty</h1>
      <label>
        Login <input name="user" autocomplete="username" required />
      </label>
      <label>
        Password <input name="password" type="password" autocomplete="current-password" required />
      </label>
      <button type="submit">Sign in</button>
      {problem && <p class="problem">{problem}</p>}
    </form>
  );
}
