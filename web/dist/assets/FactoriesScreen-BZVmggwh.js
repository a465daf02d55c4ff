import{A as e,D as t,H as n,L as r,M as i,N as a,P as o,R as s,T as c,W as l,Y as u,_ as d,b as f,c as p,ft as m,g as h,j as g,k as _,pt as v,tt as y,v as b,z as x}from"./index-CiZVar35.js";import{t as S}from"./DefinitionEditor-DjVGYAK_.js";var C=v(m(),1),w=`format: 1
name: my-factory

agents:
  lead:
    instructions: Keep the work moving. Retry once with advice, then pass it up.

workflows:
  docs:
    supervisor: {agent: lead}
    intakes: [write]
    stations:
      write: {queue: writer, produces: [draft], next: done}
`;function T(){let m=y(u,{}),[,v]=e(),T=C.use(g).factories!==null,E=i(`ADMINISTER`)&&!T;return f().text(`new`)&&E?s(b,{title:`New factory`,parent:{label:`All factories`,href:`/factories`},children:s(S,{current:{name:null,version:0,definition:w},onApplied:e=>v(t(e).home)})}):s(b,{title:`All factories`,actions:E&&x(_,{className:`button primary`,href:`/factories?new=1`,children:[s(n,{}),` New factory`]}),children:s(o,{query:m,children:({factories:e})=>e.nodes.length===0?x(a,{icon:l,title:`No factories yet`,children:[s(`code`,{children:`andon init`}),` writes one that runs as it is, and `,s(`code`,{children:`andon apply`}),` brings it here.`]}):s(d,{label:`Factories`,rows:e.nodes,rowKey:({name:e})=>e,main:`Live cards`,columns:{Factory:({name:e,paused:n})=>x(r,{children:[s(_,{className:`names`,href:t(e).home,children:e}),` `,n&&s(c,{tone:`warn`,children:`Paused`})]}),"Live cards":({occupancy:e})=>s(p,{counts:e}),Version:({version:e})=>e,Created:({createdAt:e})=>s(h,{at:e})}})})})}export{T as default};