import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache";
import { followSignInLink } from "./api/session";
import { App } from "./app/App";
import { restoreTheme } from "./app/theme";
import "./styles/index.css";

restoreTheme();
// A link pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => {
  if (location.hash.startsWith("#link=")) location.reload();
});

void followSignInLink().then((linkError) => {
  createRoot(document.getElementById("app") ?? document.body).render(
    <StrictMode>
      <QueryClientProvider client={cache}>
        <App linkError={linkError} />
      </QueryClientProvider>
    </StrictMode>,
  );
});
