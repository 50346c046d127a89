-- A digest of each object of our two schemas. A migration records these, and `ledger doctor` compares them.
-- It reads only catalogues that everyone may, and nothing that a dump and restore would change.
create or replace function ledger_data.schema_objects() returns table (kind text, name text, digest text)
language sql stable
-- These decide how definitions are printed.
set search_path = pg_catalog, pg_temp set quote_all_identifiers = off set standard_conforming_strings = on
set timezone = 'UTC' set datestyle = 'ISO, YMD' set intervalstyle = postgres set extra_float_digits = 1
set bytea_output = hex set jit = off
as $$
    with schemas as (
        select * from pg_namespace where nspname in ('ledger', 'ledger_data')
    ), relations as (
        select oid::regclass::text as name, * from pg_class
        where relnamespace in (select oid from schemas) and relname !~ '^vector_index_\d'  -- Workers make and drop those.
    ), functions as (
        select oid::regprocedure::text as name, * from pg_proc where pronamespace in (select oid from schemas)
    ), columns as (
        select format('%s.%I', r.name, a.attname) as name, a.*
        from relations r join pg_attribute a on a.attrelid = r.oid
        where r.relkind in ('r', 'p', 'c') and a.attnum > 0 and not a.attisdropped
    ), rights (name, acl) as (
        select 'schema ' || nspname, coalesce(nspacl, acldefault('n', nspowner)) from schemas
        union all
        select name, coalesce(relacl, acldefault(case relkind when 'S' then 's' else 'r' end::"char", relowner))
        from relations where relkind not in ('i', 'I', 'c')
        union all
        select name, coalesce(proacl, acldefault('f', proowner)) from functions
        union all
        select format('%s.%I', r.name, a.attname), a.attacl from relations r join pg_attribute a on a.attrelid = r.oid
        where a.attacl is not null and not a.attisdropped
    ), objects (kind, name, definition) as (
        select 'schema', nspname::text, nspowner::regrole::text from schemas
        union all
        select case relkind when 'v' then 'view' when 'S' then 'sequence' when 'c' then 'type' else 'table' end, name,
            concat_ws(
                '|', relowner::regrole, relpersistence, relrowsecurity, relforcerowsecurity,
                -- A table's options are tuning, but a view's say whose rights it reads with.
                case when relkind = 'v' then concat(reloptions, pg_get_viewdef(oid)) end,
                (select row(seqincrement, seqcache, seqcycle) from pg_sequence where seqrelid = oid)
            )
        from relations where relkind not in ('i', 'I')
        union all
        select 'column', name, concat_ws(
            '|', format_type(atttypid, atttypmod), attnotnull, attidentity, attgenerated, attcollation::regcollation,
            (select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = attrelid and adnum = attnum)
        )
        from columns
        union all
        select 'index', r.name, concat(pg_get_indexdef(r.oid), i.indisvalid)
        from relations r join pg_index i on i.indexrelid = r.oid
        union all
        -- Since version 18, NOT NULL is listed here too. A restore regroups the brackets of a chain of ANDs, which
        -- the pretty form leaves out.
        select 'constraint', format('%I on %s', c.conname, r.name), pg_get_constraintdef(c.oid, true)
        from relations r join pg_constraint c on c.conrelid = r.oid where c.contype <> 'n'
        union all
        select 'trigger', format('%I on %s', t.tgname, r.name), row(pg_get_triggerdef(t.oid), t.tgenabled)::text
        from relations r join pg_trigger t on t.tgrelid = r.oid where not t.tgisinternal
        union all
        select 'rule', format('%I on %s', w.rulename, r.name), pg_get_ruledef(w.oid)
        from relations r join pg_rewrite w on w.ev_class = r.oid where w.rulename <> '_RETURN'
        union all
        select 'policy', format('%I on %s', p.polname, r.name), row(
            p.polcmd, p.polpermissive, array(select unnest(p.polroles)::regrole::text order by 1),
            pg_get_expr(p.polqual, p.polrelid), pg_get_expr(p.polwithcheck, p.polrelid)
        )::text
        from relations r join pg_policy p on p.polrelid = r.oid
        union all
        select 'function', name,
            concat(proowner::regrole, case when prokind <> 'a' then pg_get_functiondef(oid) end)
        from functions
        union all
        select 'grant', format('on %s to %s', name, case grantee when 0 then 'public' else grantee::regrole::text end),
            string_agg(distinct privilege_type || is_grantable, ',' order by privilege_type || is_grantable)
        from rights, aclexplode(acl)
        group by rights.name, grantee
    )
    -- pgvector may move to another schema.
    select kind, replace(name, pgvector || 'halfvec', 'halfvec'), encode(sha256(convert_to(
        replace(replace(definition, pgvector || 'halfvec', 'halfvec'), 'OPERATOR(' || pgvector, 'OPERATOR('), 'UTF8'
    )), 'hex')
    from objects,
        (select coalesce(min(extnamespace::regnamespace || '.'), '') from pg_extension where extname = 'vector') e (pgvector)
$$;
