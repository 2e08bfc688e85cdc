import { render } from "preact";
import { App } from "./app";
import "./styles/base.css";
import "./styles/input.css";
import "./styles/results.css";
import "./styles/picture.css";
import "./styles/chosen.css";

render(<App />, document.body);
