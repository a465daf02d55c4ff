import{A as e,C as t,D as n,E as r,F as i,H as a,L as o,O as s,T as c,at as l,c as u,f as d,g as f,it as p,k as m,l as h,ot as g,p as _,q as v,y}from"./index-C392PjEG.js";import{t as b}from"./DefinitionEditor-D9rxjCee.js";var x=g(l(),1),S=p(),C=`format: 1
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
`;function w(){let l=v(a,{}),[,p]=r(),g=x.use(n).factories!==null,w=s(`ADMINISTER`)&&!g;return y().text(`new`)&&w?S.jsx(f,{title:`New factory`,parent:{label:`All factories`,href:`/factories`},children:S.jsx(b,{current:{name:null,version:0,definition:C},onApplied:e=>p(t(e).home)})}):S.jsx(f,{title:`All factories`,actions:w&&S.jsxs(c,{className:`button primary`,href:`/factories?new=1`,children:[S.jsx(i,{}),` New factory`]}),children:S.jsx(e,{query:l,children:({factories:e})=>e.nodes.length===0?S.jsxs(m,{icon:o,title:`No factories yet`,children:[S.jsx(`code`,{children:`andon init`}),` writes one that runs as it is, and `,S.jsx(`code`,{children:`andon apply`}),` brings it here.`]}):S.jsx(h,{label:`Factories`,rows:e.nodes,rowKey:({name:e})=>e,main:`Live cards`,columns:{Factory:({name:e,paused:n})=>S.jsxs(S.Fragment,{children:[S.jsx(c,{href:t(e).home,children:e}),` `,n&&S.jsx(_,{tone:`warn`,children:`Paused`})]}),"Live cards":({occupancy:e})=>S.jsx(u,{counts:e}),Version:({version:e})=>e,Created:({createdAt:e})=>S.jsx(d,{at:e})}})})})}export{w as default};