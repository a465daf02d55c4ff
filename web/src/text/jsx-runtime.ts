// All JSX is compiled to these (see vite.config.ts), so that no screen can forget to write out hidden characters.
import * as react from "react/jsx-runtime";
import { revealing } from "./props";

export const Fragment = react.Fragment;
export const jsx = revealing(react.jsx);
export const jsxs = revealing(react.jsxs);
