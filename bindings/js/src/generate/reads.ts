// These functions write the code that reads the host's objects and arrays.
//
// Unless the data is declared plain, the code leaves a trail of what it has read, so that no getter runs again if it
// gives up. Outside loops the trail costs nothing, since each value stays in a variable. A loop over a list fills a
// table, with a row for each element and a column for each key that is read from it. All else goes to the array `t`.

import { LARGE, MEETINGS } from "../properties.js";
import { type Column, Thrown, UNREAD } from "../recall.js";
import type { Key } from "./plan.js";
import { isEnumerable, isMap, isUsual, presence } from "./runtime.js";
import { FAIL, literal, partOf, type Statement, type Value, Writer } from "./writer.js";

/** A column in the present row of a loop's table. */
export interface Cell {
  /** The variables that hold the table and the start of the row. */
  table: string;
  row: string;
  loops: number;
  columns: Column[];
  column: number;
}

/** A value that literal keys lead to. Each of its parts is read at most once. */
export interface Place {
  value: Value;
  /** The number of loops around the start of its path. */
  loops: number;
  /** The variables that are set anew at that start. */
  variables: string[];
  parts: Map<string, Place>;
  /** The names that are read from it. Each has a bit in `listed`, which is set if the object lists it. */
  names: string[];
  listed: string;
  /** Whether a key of a map led here. The module reads on from any object then, and otherwise only from a map. */
  isMember?: boolean;
}

/** A mask has room for this many names, beside the bit that says that it has been filled in. */
const BITS = 29;

/** An engine knows that this inherits no property of some name until `Object.prototype` changes, and so need not look. */
const EMPTY = {};

export class Reader extends Writer {
  /** The owner, key and value of each read outside loops. */
  readonly trail: string[] = [];
  /** The variables that hold those values, and are `UNREAD` at first. */
  readonly unread: string[] = [];
  /** The variables that last from call to call, with their first values. */
  readonly states: string[] = ["meetings=0"];

  /** Makes `value` a start of paths. */
  place(value: Value): Place {
    const variables: string[] = [];
    this.emit(() => `var ${variables};`);
    return this.#place(value, this.loops, variables);
  }

  #place(value: Value, loops: number, variables: string[]): Place {
    const listed = this.name();
    variables.push(`${listed}=0`);
    return { value, loops, variables, parts: new Map(), names: [], listed };
  }

  /** Reads a literal key. The value is `undefined` if the key is absent. */
  part(owner: Place, [name, index]: Key): Place {
    const id = JSON.stringify([name, index]);
    const earlier = owner.parts.get(id);
    const part = earlier ?? this.#place(partOf(owner.value, this.name()), owner.loops, owner.variables);
    const [object, { code }] = [owner.value.code, part.value];
    if (earlier === undefined) {
      owner.parts.set(id, part);
      part.isMember = index === null && owner.value.isHosts;
      const { cell } = owner.value;
      if (cell?.loops === owner.loops && name !== null && index === null) {
        part.value.cell = { ...cell, column: cell.columns.push([cell.column, name]) - 1 };
      }
      // The trail is left even if the start of this path was never reached.
      if (owner.loops === 0) this.unread.push(code);
      else owner.variables.push(`${code}=${this.use(UNREAD)}`);
    }
    const read = () =>
      this.block((end) => {
        if (index !== null) {
          this.when(`Array.isArray(${object})`, () => {
            this.emit(`${code}=${this.element(owner.value, literal(index)).code};`);
            this.jump(end);
          });
        }
        if (name === null) return;
        if (this.settings.isPlain) this.#plainMember(owner, name, code);
        else this.#member(owner, name, part.value);
        this.jump(end);
      });
    if (this.known.includes(part)) return part;
    if (earlier === undefined && this.loops === owner.loops) read();
    else this.when(`${code}===${this.use(UNREAD)}`, read);
    this.known = [...this.known, part];
    return part;
  }

  /** In plain JSON, a value that no prototype has under its name can only be a map's own. */
  #plainMember({ value, names }: Place, name: string, result: string): void {
    const [object, key] = [value.code, literal(name)];
    const isInherited = !Number.isNaN(Number(name)) || ["", [], 0].some((value) => name in Object(value));
    this.when(isInherited ? "true" : `${this.use(EMPTY)}[${key}]!==undefined`, () => this.call(presence, object, key));
    this.#fetch(object, key, { code: result });
    this.require(`${result}!==undefined||typeof ${object}==="object"&&!Array.isArray(${object})`);
    // The context may also be JSON text or a `Context`. Straight after a read, an engine knows its prototype.
    if (object !== "c" || this.known.includes(names)) return;
    this.require(`Object.getPrototypeOf(c)===Object.prototype||${this.use(isMap)}(c)`);
    this.known = [...this.known, names];
  }

  #member(owner: Place, name: string, result: Value): void {
    const [object, key, { names, listed }] = [owner.value.code, literal(name), owner];
    if (!names.includes(name)) names.push(name);
    if (!this.known.includes(names)) this.#list(owner);
    const at = names.indexOf(name);
    const ask = `${this.use(isEnumerable)}(${object},${key})`;
    const has = this.variable(at < BITS ? `${listed}===0?${ask}:(${listed}&${2 << at})!==0` : ask);
    this.when(`!${has}&&${object}.constructor!==Object`, () => this.call(presence, object, key));
    this.#fetch(object, key, result, owner.loops === 0);
    this.#confirm(object, has, result.code);
  }

  /** To go through the keys of a small object is much quicker than to ask `propertyIsEnumerable` about one. */
  #list({ value: { code }, loops, names, listed, isMember }: Place): void {
    // `for … in` lists all the keys of any object first, so a place in the code that has met a large one does without.
    const isSmall = this.name();
    this.states.push(`${isSmall}=true`);
    this.require(`typeof ${code}==="object"&&${code}!==null`);
    if (isMember) this.require(`!Array.isArray(${code})&&!ArrayBuffer.isView(${code})`);
    else this.require(`${code}.constructor===Object||${this.use(isMap)}(${code})`);
    this.when(`${listed}===0&&${isSmall}===true&&meetings<${MEETINGS}`, () => {
      const count = this.variable("0");
      const isOwn = `Object.prototype.hasOwnProperty.call(${code},k)`;
      const marks = () => {
        const sought = names.slice(0, BITS);
        // Outside loops the search may end early, but for the calls that look out for large objects.
        const end = loops === 0 ? `if(${listed}===${(2 << sought.length) - 1}&&!counts)break` : "";
        return sought.map((name, at) => `if(k===${literal(name)}){if(${isOwn})${listed}|=${2 << at};${end}}`);
      };
      this.emit(() => `${listed}=1;for(const k in ${code}){${count}++;${marks().join("else ")}}`);
      this.emit(`if(${count}>${LARGE}){${isSmall}=false;meetings++}`);
    });
    this.known = [...this.known, names];
  }

  /** Reads a computed key of a map. The value is `undefined` if the key is absent. */
  member(map: Value, key: string): Value {
    this.charge(32);
    const [has, result] = [this.name(), this.name()];
    const check = () => this.emit(`var ${has}=${this.call(presence, map.code, key)};`);
    this.when(this.settings.isPlain ? `${this.use(EMPTY)}[${key}]!==undefined` : "true", check);
    this.#fetch(map.code, key, { code: result });
    this.#confirm(map.code, has, result);
    return partOf(map, result);
  }

  /** An object may have a value that it does not list, and a `toJSON` may supply what is absent. */
  #confirm(object: string, has: string, value: string): void {
    if (!this.settings.isPlain) this.require(`${value}===undefined?${object}.toJSON===undefined:${has}`);
  }

  /** Reads a position of a list, from the end if it is negative. The value is `undefined` beyond either end. */
  element(list: Value, index: string): Value {
    const { code } = this.need(list, "list");
    const [at, result] = [this.variable(`${index}<0?${index}+${code}.length:${index}`), this.variable("undefined")];
    this.when(`${at}>=0&&${at}<${code}.length`, () => this.#fetchElement(list, at, { code: result }));
    return partOf(list, result);
  }

  /** Writes a loop over a list, or over a part of it. */
  elements(list: Value, body: (element: Value) => void, start = "0", end = `${list.code}.length`): void {
    this.need(list, "list");
    const [at, last, element] = [this.name(), this.variable(end), partOf(list, this.name())];
    let nextRow = () => "";
    if (!this.settings.isPlain && !list.isBuilt && start === "0") {
      const [table, row, columns] = [this.name(), this.variable("0"), [null] as Column[]];
      // The loop may end early, so a large table grows as it is filled.
      this.emit(() => `var ${table}=new Array(Math.min(${last},256)*${columns.length});`);
      this.note(list.code, this.use(columns), table);
      element.cell = { table, row, loops: this.loops + 1, columns, column: 0 };
      nextRow = () => `,${row}+=${columns.length}`;
    }
    this.#loop(
      () => `for(var ${at}=${start};${at}<${last};${at}++${nextRow()})`,
      () => {
        this.#fetchElement(list, at, element);
        body(element);
      },
    );
  }

  /** Writes a loop over the entries of a map. */
  entries(map: Value, body: (key: Value, value: Value) => void): void {
    const [{ code }, key, value] = [this.need(map, "map"), this.name(), this.name()];
    this.require(`Object.getPrototypeOf(${code})===Object.prototype&&!("toJSON" in ${code})`);
    this.#loop(`for(var ${key} of Object.keys(${code}))`, () => {
      this.#fetch(code, key, { code: value });
      this.when(`${value}!==undefined`, () => body(this.need({ code: key }, "string"), partOf(map, value)));
    });
  }

  #loop(head: Statement, body: () => void): void {
    const { onMiss } = this;
    // Nothing catches a miss that leaves a loop.
    this.onMiss = FAIL;
    this.loops++;
    this.under(head, () => {
      this.charge(4);
      body();
    });
    this.loops--;
    this.onMiss = onMiss;
  }

  #fetchElement(list: Value, at: string, result: Value): void {
    if (list.isBuilt) return this.emit(`var ${result.code}=${list.code}[${at}];`);
    this.#fetch(list.code, at, result);
    if (!this.settings.isPlain) this.emit(`${result.code}??=null;`);
  }

  #fetch(object: string, key: string, { code, cell }: Value, staysInVariable = false): void {
    const read = `var ${code}=${object}[${key}];`;
    if (this.settings.isPlain) this.emit(read);
    else {
      this.emit(`try{${read}}catch(e){(t??=[]).push(${object},${key},new ${this.use(Thrown)}(e));break fail}`);
      const entry = `${object},${key},${code}`;
      if (cell) this.emit(`${cell.table}[${cell.row}+${cell.column}]=${code};`);
      else if (!staysInVariable) this.note(object, key, code);
      else if (!this.trail.includes(entry)) this.trail.push(entry);
    }
    if (this.settings.hasHook) this.require(`${this.use(isUsual)}(${code})`);
  }

  /** Adds to the trail. */
  note(owner: string, key: string, value: string): void {
    if (this.settings.isPlain) return;
    if (this.loops > 0) return this.emit(`(t??=[]).push(${owner},${key},${value});`);
    const kept = this.variable(value);
    this.unread.push(kept);
    this.trail.push(`${owner},${key},${kept}`);
  }
}
