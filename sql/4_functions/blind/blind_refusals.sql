-- Maps to a reason the id of each new document, among rows as `add_documents` takes them, that may be an erased one come
-- back. Nothing may recognise the erased text, so that is every one of its family, unless it has another time of its own.
create or replace function ledger_data.blind_refusals(p_tenant text, p_rows jsonb) returns jsonb
language plpgsql stable as $$
declare
    v_ids text[] := array(
        select document_id from jsonb_to_recordset(p_rows) g (document_id text)
        where ledger_data.digest_family(document_id) is not null
    );
    v_scopes text[] := ledger.scopes();
    v_names text[];
    v_hidden text[];
    v_stored text[];
begin
    if v_ids = '{}' then
        return '{}';
    end if;
    -- An export carries an erasure as a retraction.
    select array_agg(target), array_agg(target) filter (where not scopes <@ v_scopes) into v_names, v_hidden
    from (
        select distinct on (target) target, action, scopes from ledger_data.withdrawals
        where tenant_id = p_tenant and kind = 'document' and target ~ '#erased-[0-9a-f]{8}(@[0-9TZ]+)?$'
        order by target, entry_no desc, record_no desc
    ) latest
    where action <> 'reinstate';
    if v_names is null then
        return '{}';
    end if;
    v_stored := array(
        select document_id from ledger_data.documents where tenant_id = p_tenant and document_id = any(v_ids)
    );
    return (
        with given as materialized (
            select document_id as id, ledger_data.digest_family(document_id) as family,
                case when is_date_assumed is not true then ledger_data.time_in_name(published_at) end as at
            from jsonb_to_recordset(p_rows) g (document_id text, published_at timestamptz, is_date_assumed boolean)
            where document_id not in (select unnest(v_stored))
        ), bars as materialized (
            select name, substring(name from '^(.*)#') as family, substring(name from '@[0-9TZ]+$') as at,
                name = any(v_hidden) is true as is_hidden
            from unnest(v_names) name
        )
        select coalesce(jsonb_object_agg(id, reason), '{}') from (
            select g.id, case when bool_and(b.is_hidden)
                then 'its id is made from its text, and such ids are in use outside your scopes; give it an id of its own'
            else format(
                'its id is made from its text, and it may be the one that was erased as %1$L, which nothing is kept to '
                'recognise. Once that one is out of the file, a reviewer can let the others in: '
                'ledger reinstate --document %1$L', min(b.name) filter (where not b.is_hidden)
            ) end as reason
            from given g join bars b on b.family = g.family and (b.at = g.at) is not false
            group by g.id
        ) refused
    );
end
$$;
