import { expose } from "comlink";
import { complete, hover, lint } from "flowexpr/flow";

expose({ complete, hover, lint });
