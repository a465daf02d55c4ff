// What "npm run dev" uses in place of jsx-runtime.ts.
import * as react from "react/jsx-dev-runtime";
import { revealing } from "./props";

export const Fragment = react.Fragment;
export const jsxDEV = revealing(react.jsxDEV);
