-- Where stored records or messages go next, and the instance of a flow that they belong to, if any.
do $$ begin
create type ledger_data.route as (
    flow_id text,
    flow_template text,
    flow_version integer,
    readers text[],  -- the queues that get a job for each record or message, apart from the two steps below
    settings jsonb,  -- only outside a flow, where there is no instance to keep them in
    to_cut boolean,  -- revisions go on to be cut into chunks
    to_extract boolean  -- chunks go on to be read by a model
);
exception when duplicate_object then null; end $$;
