import{A as e,B as t,E as n,G as r,M as i,N as a,O as o,R as s,Z as c,_ as l,ct as u,g as d,h as f,j as p,k as m,lt as h,s as g,ut as _,w as v,y}from"./index-DS8pTTQ_.js";import{t as b}from"./DefinitionEditor-zEryLcrZ.js";var x=_(h(),1),S=u(),C=`format: 1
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
`;function w(){let u=c(r,{}),[,h]=m(),_=x.use(e).factories!==null,w=p(`ADMINISTER`)&&!_;return y().text(`new`)&&w?S.jsx(l,{title:`New factory`,parent:{label:`All factories`,href:`/factories`},children:S.jsx(b,{current:{name:null,version:0,definition:C},onApplied:e=>h(n(e).home)})}):S.jsx(l,{title:`All factories`,actions:w&&S.jsxs(o,{className:`button primary`,href:`/factories?new=1`,children:[S.jsx(s,{}),` New factory`]}),children:S.jsx(a,{query:u,children:({factories:e})=>e.nodes.length===0?S.jsxs(i,{icon:t,title:`No factories yet`,children:[S.jsx(`code`,{children:`andon init`}),` writes one that runs as it is, and `,S.jsx(`code`,{children:`andon apply`}),` brings it here.`]}):S.jsx(d,{label:`Factories`,rows:e.nodes,rowKey:({name:e})=>e,main:`Live cards`,columns:{Factory:({name:e,paused:t})=>S.jsxs(S.Fragment,{children:[S.jsx(o,{href:n(e).home,children:e}),` `,t&&S.jsx(v,{tone:`warn`,children:`Paused`})]}),"Live cards":({occupancy:e})=>S.jsx(g,{counts:e}),Version:({version:e})=>e,Created:({createdAt:e})=>S.jsx(f,{at:e})}})})})}export{w as default};