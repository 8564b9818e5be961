CREATE TABLE public.activity (
    id integer NOT NULL,
    key text NOT NULL,
    course_id integer NOT NULL,
    link_id text,
    deep_link json,
    version integer NOT NULL,
    line_item text NOT NULL,
    line_items text NOT NULL
);
CREATE SEQUENCE public.activity_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.activity_id_seq OWNED BY public.activity.id;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.attempt (
    id integer NOT NULL,
    key text NOT NULL,
    activity_id integer NOT NULL,
    work_id integer NOT NULL,
    number integer NOT NULL,
    created double precision NOT NULL,
    numbers json NOT NULL,
    responses json NOT NULL,
    version integer NOT NULL,
    is_marked boolean NOT NULL,
    replies json,
    points double precision,
    out_of double precision NOT NULL,
    is_regraded boolean NOT NULL
);
CREATE SEQUENCE public.attempt_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.attempt_id_seq OWNED BY public.attempt.id;
CREATE TABLE public.course (
    id integer NOT NULL,
    registration_id integer,
    lms_id text NOT NULL,
    title text NOT NULL
);
CREATE SEQUENCE public.course_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.course_id_seq OWNED BY public.course.id;
CREATE TABLE public.decision (
    id integer NOT NULL,
    activity_id integer NOT NULL,
    work_id integer,
    question text NOT NULL,
    subject text NOT NULL,
    share double precision NOT NULL,
    comment text NOT NULL
);
CREATE SEQUENCE public.decision_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.decision_id_seq OWNED BY public.decision.id;
CREATE TABLE public.event (
    id integer NOT NULL,
    activity_id integer NOT NULL,
    work_id integer,
    author text NOT NULL,
    text text NOT NULL,
    created double precision NOT NULL
);
CREATE SEQUENCE public.event_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.event_id_seq OWNED BY public.event.id;
CREATE TABLE public.invite (
    digest text NOT NULL,
    lms_url text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE public.person (
    id integer NOT NULL,
    key text NOT NULL,
    course_id integer NOT NULL,
    lms_id text NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    has_taught boolean NOT NULL
);
CREATE SEQUENCE public.person_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.person_id_seq OWNED BY public.person.id;
CREATE TABLE public.registration (
    id integer NOT NULL,
    kind text NOT NULL,
    url text NOT NULL,
    issuer text NOT NULL,
    client_id text NOT NULL,
    auth_url text NOT NULL,
    token_url text NOT NULL,
    jwks_url text NOT NULL,
    audience text NOT NULL,
    is_removed boolean NOT NULL
);
CREATE SEQUENCE public.registration_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.registration_id_seq OWNED BY public.registration.id;
CREATE TABLE public.regrade (
    id integer NOT NULL,
    activity_id integer NOT NULL,
    version integer NOT NULL,
    status text NOT NULL,
    total integer NOT NULL
);
CREATE SEQUENCE public.regrade_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.regrade_id_seq OWNED BY public.regrade.id;
CREATE TABLE public.regraded (
    regrade_id integer NOT NULL,
    attempt_id integer NOT NULL,
    replies json NOT NULL,
    points double precision,
    out_of double precision NOT NULL,
    turned text NOT NULL,
    earlier json
);
CREATE TABLE public.secret (
    id integer NOT NULL,
    purpose text NOT NULL,
    value text NOT NULL,
    created double precision NOT NULL
);
CREATE SEQUENCE public.secret_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.secret_id_seq OWNED BY public.secret.id;
CREATE TABLE public.used_nonce (
    nonce text NOT NULL,
    created double precision NOT NULL
);
CREATE TABLE public.version (
    activity_id integer NOT NULL,
    number integer NOT NULL,
    source text NOT NULL,
    author text NOT NULL,
    created double precision NOT NULL
);
CREATE TABLE public.work (
    id integer NOT NULL,
    activity_id integer NOT NULL,
    person_id integer NOT NULL,
    attempts integer NOT NULL,
    numbers json,
    draft json,
    seen_version integer NOT NULL,
    counted integer NOT NULL,
    score double precision,
    comment text NOT NULL,
    delivery text NOT NULL,
    delivery_detail text NOT NULL,
    delivery_tries integer NOT NULL,
    delivery_started double precision,
    delivery_due double precision,
    delivery_lease double precision NOT NULL
);
CREATE SEQUENCE public.work_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.work_id_seq OWNED BY public.work.id;
ALTER TABLE ONLY public.activity ALTER COLUMN id SET DEFAULT nextval('public.activity_id_seq'::regclass);
ALTER TABLE ONLY public.attempt ALTER COLUMN id SET DEFAULT nextval('public.attempt_id_seq'::regclass);
ALTER TABLE ONLY public.course ALTER COLUMN id SET DEFAULT nextval('public.course_id_seq'::regclass);
ALTER TABLE ONLY public.decision ALTER COLUMN id SET DEFAULT nextval('public.decision_id_seq'::regclass);
ALTER TABLE ONLY public.event ALTER COLUMN id SET DEFAULT nextval('public.event_id_seq'::regclass);
ALTER TABLE ONLY public.person ALTER COLUMN id SET DEFAULT nextval('public.person_id_seq'::regclass);
ALTER TABLE ONLY public.registration ALTER COLUMN id SET DEFAULT nextval('public.registration_id_seq'::regclass);
ALTER TABLE ONLY public.regrade ALTER COLUMN id SET DEFAULT nextval('public.regrade_id_seq'::regclass);
ALTER TABLE ONLY public.secret ALTER COLUMN id SET DEFAULT nextval('public.secret_id_seq'::regclass);
ALTER TABLE ONLY public.work ALTER COLUMN id SET DEFAULT nextval('public.work_id_seq'::regclass);
INSERT INTO public.activity VALUES (1, 'fb4dd0bc4b7b9a06b67282d5d827aea1', 1, 'numbers', NULL, 2, 'http://localhost:36407/items/7/lineitem?type_id=3', 'http://localhost:36407/items?type_id=3');
INSERT INTO public.activity VALUES (2, '6d512eb37fe764f23695169a1f819235', 1, 'best', NULL, 1, 'http://localhost:36407/items/7/lineitem?type_id=3', 'http://localhost:36407/items?type_id=3');
INSERT INTO public.activity VALUES (3, 'cb776e5dcca6f69b72aabd933ce54829', 1, 'held', NULL, 1, 'http://localhost:36407/items/7/lineitem?type_id=3', 'http://localhost:36407/items?type_id=3');
INSERT INTO public.activity VALUES (4, '8142b91a7866332037b2933aa56fe01f', 1, 'moved', NULL, 2, 'http://localhost:36407/items/7/lineitem?type_id=3', 'http://localhost:36407/items?type_id=3');
INSERT INTO public.activity VALUES (5, '360db4ae8b8d1cd992cee1e9f068ce2d', 1, 'dropped', NULL, 2, 'http://localhost:36407/items/7/lineitem?type_id=3', 'http://localhost:36407/items?type_id=3');
INSERT INTO public.activity VALUES (6, '621cfa574557bce806a7be9482f6ea74', 1, 'unmarked', NULL, 1, 'http://localhost:36407/items/7/lineitem?type_id=3', 'http://localhost:36407/items?type_id=3');
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.attempt VALUES (10, 'e1f07b4f7761b2c77facea27cbf6ff32', 2, 9, 1, 1798376497.7465453, '{}', '{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","0"]}', 1, true, '{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":false}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}}', NULL, 4, false);
INSERT INTO public.attempt VALUES (1, 'c2f1dcdde42944ddc2bd94b2922f2ff4', 1, 1, 1, 1798376487.5284789, '{"a":7843}', '{"A":"7843","B":"2x"}', 2, true, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}}}', 4, 4, true);
INSERT INTO public.attempt VALUES (2, '619eae217407f9373a5dc8ccc1b35ad3', 1, 2, 1, 1798376488.2903438, '{"a":4453}', '{"A":"4453","B":"x"}', 2, true, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0},"regraded":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 4, 4, false);
INSERT INTO public.attempt VALUES (3, '6f8a6e7d68401f0df2f18ae2b08ae138', 1, 3, 1, 1798376489.3012757, '{"a":8266}', '{"A":"0","B":"2x("}', 2, true, '{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"code":"unclosed_bracket","feedback":"The `(` at character 3 is never closed. Add a closing bracket."},"feedback":"The `(` at character 3 is never closed. Add a closing bracket.","score":0.0}}}', 0.5, 4, false);
INSERT INTO public.attempt VALUES (4, '0e8a80627e8b10c9e02b81e7ba06c842', 1, 1, 2, 1798376490.3425324, '{"a":7843}', '{"A":"0","B":"0"}', 2, true, '{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 0, 4, false);
INSERT INTO public.attempt VALUES (5, '4da7d3c91a1d748d8f73b2b8e6a39a92', 1, 4, 1, 1798376490.7892146, '{"a":1832}', '{"A":"1832","B":"x + sin(x + exp(-10**9)) - sin(x)"}', 2, true, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 3, 4, false);
INSERT INTO public.attempt VALUES (6, '1597bb1e6dea4d51e999f92227015cd4', 1, 5, 1, 1798376492.037425, '{"a":2113}', '{"A":"2113","B":"x + sin(x + exp(-10**9)) - sin(x)"}', 2, true, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 3, 4, false);
INSERT INTO public.attempt VALUES (7, '2bd5d1f5ac03f563e4440f76c7e9c560', 2, 8, 1, 1798376495.0423703, '{}', '{"Q1":["0","0"]}', 1, true, '{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false},{"is_correct":false}],"score":0.0}}}', 0, 4, false);
INSERT INTO public.attempt VALUES (8, '76e20a9a6f3c46b139e6b49cfb273b4f', 2, 8, 2, 1798376496.1044564, '{}', '{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","y"]}', 1, true, '{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}}', NULL, 4, false);
INSERT INTO public.attempt VALUES (9, '3dd0d35c6000b26d39e28880167503be', 2, 8, 3, 1798376496.970144, '{}', '{"Q1":["0","y"]}', 1, true, '{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false},{"is_correct":true,"level":"1"}],"score":0.5}}}', 2, 4, false);
INSERT INTO public.attempt VALUES (11, '946c386617204f07fd0c4718a2e9f5c4', 2, 10, 1, 1798376498.6868718, '{}', '{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","1"]}', 1, true, '{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":false}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}}', 1, 4, false);
INSERT INTO public.attempt VALUES (12, '92a529239a89e8c1667355eb2f41dd23', 3, 11, 1, 1798376499.3026748, '{}', '{"Q1":["2x","y"]}', 1, true, '{"Q1":{"result":{"is_correct":true,"detailed_feedback":[{"is_correct":true,"level":"1"},{"is_correct":true,"level":"1"}],"score":1.0}}}', 4, 4, false);
INSERT INTO public.attempt VALUES (13, 'af56e55de4eeb4d84fca2ebf410f64c9', 4, 12, 1, 1798376499.581334, '{}', '{"Q1":"1","Q2":"2","Q3":"3"}', 1, true, '{"Q1":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}},"Q2":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}},"Q3":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}}}', 3, 3, false);
INSERT INTO public.attempt VALUES (14, '399f63e5bf549f685ba007510938c219', 4, 13, 1, 1798376500.3243377, '{}', '{"Q1":"2","Q2":"0"}', 2, true, '{"Q1":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"}}},"Q2":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false}}}}', 1, 2, false);
INSERT INTO public.attempt VALUES (16, 'd4c5afc06fd76003be86d3468e0f4baa', 6, 15, 1, 1798376503.4495234, '{}', '{"Q1":["2x\ud800","y"]}', 1, false, NULL, NULL, 0, false);
INSERT INTO public.attempt VALUES (15, '9412e9318a4bb0f0c743abe57a8b331b', 5, 14, 1, 1798376501.4300122, '{"k":9}', '{"Q1":["2x + sin(x + exp(-10**9)) - sin(x)","y"]}', 2, true, '{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}}', NULL, 4, true);
INSERT INTO public.course VALUES (1, 1, 'c1', '<img src=x onerror=alert(1)>');
INSERT INTO public.decision VALUES (1, 1, NULL, 'B', '4fc1247d94fb7aad28667dbeef159cf0', 0.5, 'Nearly.');
INSERT INTO public.decision VALUES (2, 1, 3, 'A', '6f8a6e7d68401f0df2f18ae2b08ae138', 0.25, 'As we agreed.');
INSERT INTO public.decision VALUES (4, 2, NULL, 'Q1', '8a3fc61095c8e51e8ed9f6de8dfd0115', 0.25, 'Ida, see me.');
INSERT INTO public.decision VALUES (5, 5, NULL, 'Q1', 'a59d7e05a6fd853c1d248e9caa7dcaf6', 0.75, 'Good enough.');
INSERT INTO public.event VALUES (1, 1, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 1.', 1798376486.70958);
INSERT INTO public.event VALUES (2, 1, NULL, 'teacher <img src=x onerror=alert(1)>', 'Gave 1 for question B, 2 equal responses. Nearly.', 1798376493.1935024);
INSERT INTO public.event VALUES (3, 1, 3, 'teacher <img src=x onerror=alert(1)>', 'Gave 0.5 for question A, attempt 1. As we agreed.', 1798376493.347245);
INSERT INTO public.event VALUES (4, 1, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 2.', 1798376493.6584644);
INSERT INTO public.event VALUES (5, 1, NULL, 'teacher <img src=x onerror=alert(1)>', 'Regraded 6 attempts by version 2, never lowering a mark.', 1798376494.4374502);
INSERT INTO public.event VALUES (6, 2, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 1.', 1798376494.6272213);
INSERT INTO public.event VALUES (7, 2, NULL, 'teacher <img src=x onerror=alert(1)>', 'Gave 3 for question Q1, 1 equal responses. Hal, see me.', 1798376498.197675);
INSERT INTO public.event VALUES (8, 2, NULL, 'teacher <img src=x onerror=alert(1)>', 'Took back the mark for question Q1, 1 equal responses.', 1798376498.32277);
INSERT INTO public.event VALUES (9, 2, NULL, 'teacher <img src=x onerror=alert(1)>', 'Gave 1 for question Q1, 1 equal responses. Ida, see me.', 1798376499.0790591);
INSERT INTO public.event VALUES (10, 3, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 1.', 1798376499.1707342);
INSERT INTO public.event VALUES (11, 4, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 1.', 1798376499.4399753);
INSERT INTO public.event VALUES (12, 4, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 2.', 1798376500.1732826);
INSERT INTO public.event VALUES (13, 5, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 1.', 1798376501.2816033);
INSERT INTO public.event VALUES (14, 5, NULL, 'teacher <img src=x onerror=alert(1)>', 'Gave 3 for question Q1, 1 equal responses. Good enough.', 1798376501.833361);
INSERT INTO public.event VALUES (15, 5, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 2.', 1798376501.910137);
INSERT INTO public.event VALUES (16, 5, NULL, 'teacher <img src=x onerror=alert(1)>', 'Regraded 1 attempts by version 2.', 1798376502.9581409);
INSERT INTO public.event VALUES (17, 6, NULL, 'teacher <img src=x onerror=alert(1)>', 'Saved version 1.', 1798376503.0427847);
INSERT INTO public.person VALUES (1, '7e03b11a1ed63f61b657f7ac8f2f3008', 1, 'teacher', 'teacher <img src=x onerror=alert(1)>', 'teacher@example.org', true);
INSERT INTO public.person VALUES (2, '5f11f3ed81869eae2d2ff6271df75b01', 1, 'ada', 'ada <img src=x onerror=alert(1)>', 'ada@example.org', false);
INSERT INTO public.person VALUES (3, 'da70bf720bd03b02e1d4af695f94366b', 1, 'ben', 'ben <img src=x onerror=alert(1)>', 'ben@example.org', false);
INSERT INTO public.person VALUES (4, '21548589473d5d3479f8401a6489442e', 1, 'di', 'di <img src=x onerror=alert(1)>', 'di@example.org', false);
INSERT INTO public.person VALUES (5, 'ca0ad5b6197e3a90dd08afed7aa5d294', 1, 'cy', 'cy <img src=x onerror=alert(1)>', 'cy@example.org', false);
INSERT INTO public.person VALUES (6, 'f0119b234303134e6a2545103fa7441e', 1, 'cz', 'cz <img src=x onerror=alert(1)>', 'cz@example.org', false);
INSERT INTO public.person VALUES (7, '7c48b789f27d226244976df5b0c0b3dc', 1, 'ed', 'ed <img src=x onerror=alert(1)>', 'ed@example.org', false);
INSERT INTO public.person VALUES (8, '10e6fa0e0d0c755d2f54e48e0483e8c3', 1, 'flo', 'flo <img src=x onerror=alert(1)>', 'flo@example.org', false);
INSERT INTO public.person VALUES (9, '2225a0c3fbaa891e4158c493f5858fba', 1, 'gil', 'gil <img src=x onerror=alert(1)>', 'gil@example.org', false);
INSERT INTO public.person VALUES (10, '750a8903fdc6ae139ebeddf134e15743', 1, 'hal', 'hal <img src=x onerror=alert(1)>', 'hal@example.org', false);
INSERT INTO public.person VALUES (11, 'cec0d437fcd547bb9dcd68aec4c8929b', 1, 'ida', 'ida <img src=x onerror=alert(1)>', 'ida@example.org', false);
INSERT INTO public.person VALUES (12, '14ece44286dd5c67c055a22eecfec504', 1, 'jo', 'jo <img src=x onerror=alert(1)>', 'jo@example.org', false);
INSERT INTO public.person VALUES (13, 'cf198d9b028dbddd0e37fd3cc1d8cdee', 1, 'kim', 'kim <img src=x onerror=alert(1)>', 'kim@example.org', false);
INSERT INTO public.person VALUES (14, '539de658d016fd24abe1a92a5d9415f9', 1, 'lee', 'lee <img src=x onerror=alert(1)>', 'lee@example.org', false);
INSERT INTO public.person VALUES (15, 'e6f74420bc4c55a648a0c77b7924f82e', 1, 'max', 'max <img src=x onerror=alert(1)>', 'max@example.org', false);
INSERT INTO public.person VALUES (16, '18dd61a0195fb59e6ca5259ae749cd15', 1, 'ned', 'ned <img src=x onerror=alert(1)>', 'ned@example.org', false);
INSERT INTO public.registration VALUES (1, 'moodle', 'http://localhost:36407', 'http://localhost:36407', 'tool', 'http://localhost:36407/auth', 'http://localhost:36407/token', 'http://localhost:36407/keys', '', false);
INSERT INTO public.regrade VALUES (1, 1, 2, 'applied', 6);
INSERT INTO public.regrade VALUES (2, 5, 2, 'applied', 1);
INSERT INTO public.regraded VALUES (1, 1, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}}}', 4, 4, 'Question B now right', '{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}},"version":1,"is_regraded":false}');
INSERT INTO public.regraded VALUES (1, 2, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 2, 4, 'Question B now wrong', '{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}}},"version":1,"is_regraded":false}');
INSERT INTO public.regraded VALUES (1, 3, '{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"code":"unclosed_bracket","feedback":"The `(` at character 3 is never closed. Add a closing bracket."},"feedback":"The `(` at character 3 is never closed. Add a closing bracket.","score":0.0}}}', 0.5, 4, '', '{"replies":{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"code":"unclosed_bracket","feedback":"The `(` at character 3 is never closed. Add a closing bracket."},"feedback":"The `(` at character 3 is never closed. Add a closing bracket.","score":0.0}}},"version":1,"is_regraded":false}');
INSERT INTO public.regraded VALUES (1, 4, '{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 0, 4, '', '{"replies":{"A":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}},"version":1,"is_regraded":false}');
INSERT INTO public.regraded VALUES (1, 5, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 3, 4, '', '{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"undecided":true,"code":"undecided","feedback":"This could not be checked automatically. Ask your teacher to review it."},"feedback":"This could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}},"version":1,"is_regraded":false}');
INSERT INTO public.regraded VALUES (1, 6, '{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false},"score":0.0}}}', 3, 4, '', '{"replies":{"A":{"result":{"is_correct":true,"detailed_feedback":{"is_correct":true,"level":"1"},"score":1.0}},"B":{"result":{"is_correct":false,"detailed_feedback":{"is_correct":false,"undecided":true,"code":"undecided","feedback":"This could not be checked automatically. Ask your teacher to review it."},"feedback":"This could not be checked automatically. Ask your teacher to review it.","score":0.0,"needs_review":true}}},"version":1,"is_regraded":false}');
INSERT INTO public.regraded VALUES (2, 15, '{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}}', NULL, 4, '', '{"replies":{"Q1":{"result":{"is_correct":false,"detailed_feedback":[{"is_correct":false,"undecided":true,"code":"undecided","feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it."},{"is_correct":true,"level":"1"}],"feedback":"Entry 1: this could not be checked automatically. Ask your teacher to review it.","score":0.5,"needs_review":true}}},"version":1,"is_regraded":false}');
INSERT INTO public.secret VALUES (1, 'session', '06476bae5b3f6c1ea2cc98606ca949710d422ee02bf33efbd2a733b395e5ddde', 1798376486.4326918);
INSERT INTO public.used_nonce VALUES ('bfb0d41fb8fad6b3b9e127503c68032f', 1798376486.474886);
INSERT INTO public.used_nonce VALUES ('0acab58331af8c713cc924afdb76eb5c', 1798376487.2936869);
INSERT INTO public.used_nonce VALUES ('c017e4db7eb361eb8b69c5f1e2230eed', 1798376488.1914482);
INSERT INTO public.used_nonce VALUES ('391c73077b354673914ae7b9033fec44', 1798376489.1923296);
INSERT INTO public.used_nonce VALUES ('3c38ee757ac3cc3b02676f79ecbedf7c', 1798376490.2465315);
INSERT INTO public.used_nonce VALUES ('b7b5e1b137ebcc6ebdb0489a3eb933b0', 1798376490.683668);
INSERT INTO public.used_nonce VALUES ('f9dcc7fb82928ed84cbfb50d655dcf12', 1798376491.935308);
INSERT INTO public.used_nonce VALUES ('62716987d51e76e63faf2a5e4a595533', 1798376493.4038904);
INSERT INTO public.used_nonce VALUES ('9fa3b3b404abcc0a9a7cd9138187ec19', 1798376493.5235167);
INSERT INTO public.used_nonce VALUES ('50d533d89ae834e150e8375ecb99a56f', 1798376494.5158973);
INSERT INTO public.used_nonce VALUES ('13436f019a9c4fcd91ef4dcf08ce0413', 1798376494.7131867);
INSERT INTO public.used_nonce VALUES ('596140fec3264f4b84e95b63b691c9db', 1798376495.7669222);
INSERT INTO public.used_nonce VALUES ('c25596f2f884cea77ed37ddf0867000b', 1798376496.6719728);
INSERT INTO public.used_nonce VALUES ('072325633fdc32aced6ad374fe6bf761', 1798376497.5203316);
INSERT INTO public.used_nonce VALUES ('68e4649b8dc0410a0c469d6d46898433', 1798376498.3673415);
INSERT INTO public.used_nonce VALUES ('4c93ffb09f21e8e4906dc2b371a77cee', 1798376499.127819);
INSERT INTO public.used_nonce VALUES ('0216870778b216ee0672d87cbfc0ea3d', 1798376499.2135649);
INSERT INTO public.used_nonce VALUES ('11247280d557264d008e9f1b6499e40c', 1798376499.3785446);
INSERT INTO public.used_nonce VALUES ('fafbe4c5635dfdd1efc56328af21fa77', 1798376499.4867163);
INSERT INTO public.used_nonce VALUES ('07d959fe4b419370c41cdf830e299d6c', 1798376500.2173715);
INSERT INTO public.used_nonce VALUES ('67ac883f41aaa4613d8d9d48e9d0a40d', 1798376501.2372267);
INSERT INTO public.used_nonce VALUES ('fb44c39c93a51b1899911c260b58f57c', 1798376501.3275356);
INSERT INTO public.used_nonce VALUES ('48ab0bd792c06f0ab08c5cb5250bb8ef', 1798376503.0062683);
INSERT INTO public.used_nonce VALUES ('32d640d53a378fa5e8243195fc835e07', 1798376503.3908658);
INSERT INTO public.version VALUES (1, 1, 'title = "Numbers"
attempts = 3
[params]
strict_syntax = false
partial_credit = true
[variables]
a = { from = 1000, to = 9999 }
[[questions]]
name = "A"
text = "Say {@a@}."
answer = "a"
points = 2
[[questions]]
name = "B"
text = "Differentiate $x^2$."
answer = "x"
points = 2
', 'teacher <img src=x onerror=alert(1)>', 1798376486.7051516);
INSERT INTO public.version VALUES (1, 2, 'title = "Numbers"
attempts = 3
[params]
strict_syntax = false
partial_credit = true
[variables]
a = { from = 1000, to = 9999 }
[[questions]]
name = "A"
text = "Say {@a@}."
answer = "a"
points = 2
[[questions]]
name = "B"
text = "Differentiate $x^2$."
answer = "2x"
points = 2
', 'teacher <img src=x onerror=alert(1)>', 1798376493.6569555);
INSERT INTO public.version VALUES (2, 1, 'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
', 'teacher <img src=x onerror=alert(1)>', 1798376494.6227086);
INSERT INTO public.version VALUES (3, 1, 'results = "after_close"
closes = 2999-01-01
counts = "last"
text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
', 'teacher <img src=x onerror=alert(1)>', 1798376499.1695254);
INSERT INTO public.version VALUES (4, 1, '[[questions]]
answer = "1"
[[questions]]
answer = "2"
[[questions]]
answer = "3"
', 'teacher <img src=x onerror=alert(1)>', 1798376499.43661);
INSERT INTO public.version VALUES (4, 2, '[[questions]]
answer = "2"
[[questions]]
answer = "3"
', 'teacher <img src=x onerror=alert(1)>', 1798376500.1719851);
INSERT INTO public.version VALUES (5, 1, 'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
[variables]
k = { from = 3, to = 9 }
', 'teacher <img src=x onerror=alert(1)>', 1798376501.280034);
INSERT INTO public.version VALUES (5, 2, 'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
[[params.cases]]
answer = ["k*x", "y"]
feedback = "No."
[variables]
k = { from = 3, to = 9 }
', 'teacher <img src=x onerror=alert(1)>', 1798376501.9089642);
INSERT INTO public.version VALUES (6, 1, 'text = "Give both."
answer = ["2*x", "y"]
points = 4
[params]
strict_syntax = false
partial_credit = true
', 'teacher <img src=x onerror=alert(1)>', 1798376503.0416052);
INSERT INTO public.work VALUES (2, 1, 3, 1, '{"a":4453}', NULL, 1, 1, 1, '', 'delivered', '', 1, 1798376489.1138608, NULL, 0);
INSERT INTO public.work VALUES (10, 2, 11, 1, '{}', NULL, 1, 1, 0.25, 'Marked by your teacher. Ida, see me.', 'delivered', '', 1, 1798376499.1424482, NULL, 0);
INSERT INTO public.work VALUES (11, 3, 12, 1, '{}', NULL, 1, 1, 1, '', 'pending', '', 0, NULL, 32472230399, 0);
INSERT INTO public.work VALUES (4, 1, 5, 1, '{"a":1832}', NULL, 1, 1, 0.75, 'Question B: Marked by your teacher. Nearly.', 'delivered', '', 1, 1798376493.2661242, NULL, 0);
INSERT INTO public.work VALUES (12, 4, 13, 1, '{}', NULL, 1, 1, 1, '', 'delivered', '', 1, 1798376500.13096, NULL, 0);
INSERT INTO public.work VALUES (5, 1, 6, 1, '{"a":2113}', NULL, 1, 1, 0.75, 'Question B: Marked by your teacher. Nearly.', 'delivered', '', 1, 1798376493.3216755, NULL, 0);
INSERT INTO public.work VALUES (3, 1, 4, 1, '{"a":8266}', NULL, 1, 1, 0.125, 'Question A: Marked by your teacher. As we agreed.
Question B: The ( at character 3 is never closed. Add a closing bracket.', 'delivered', '', 1, 1798376493.4065697, NULL, 0);
INSERT INTO public.work VALUES (6, 1, 7, 0, '{"a":7630}', '{"A":"half typed","B":"2x"}', 1, 0, NULL, '', '', '', 0, NULL, NULL, 0);
INSERT INTO public.work VALUES (7, 1, 8, 0, '{"a":2015}', NULL, 1, 0, NULL, '', '', '', 0, NULL, NULL, 0);
INSERT INTO public.work VALUES (1, 1, 2, 2, '{"a":7843}', NULL, 1, 1, 1, '', 'delivered', '', 1, 1798376494.60743, NULL, 0);
INSERT INTO public.work VALUES (13, 4, 14, 1, '{}', NULL, 2, 1, 0.5, '', 'delivered', '', 1, 1798376501.145792, NULL, 0);
INSERT INTO public.work VALUES (8, 2, 9, 3, '{}', NULL, 1, 2, 0, '', 'delivered', '', 1, 1798376495.6099734, NULL, 0);
INSERT INTO public.work VALUES (14, 5, 15, 1, '{"k":9}', NULL, 1, 1, 0.75, 'Marked by your teacher. Good enough.', 'delivered', '', 1, 1798376501.8750436, NULL, 0);
INSERT INTO public.work VALUES (9, 2, 10, 1, '{}', NULL, 1, 1, 0.75, 'Marked by your teacher. Hal, see me.', 'delivered', '', 1, 1798376498.2374854, NULL, 0);
INSERT INTO public.work VALUES (15, 6, 16, 1, '{}', NULL, 1, 0, NULL, '', '', '', 0, NULL, NULL, 0);
SELECT pg_catalog.setval('public.activity_id_seq', 6, true);
SELECT pg_catalog.setval('public.attempt_id_seq', 16, true);
SELECT pg_catalog.setval('public.course_id_seq', 1, true);
SELECT pg_catalog.setval('public.decision_id_seq', 5, true);
SELECT pg_catalog.setval('public.event_id_seq', 17, true);
SELECT pg_catalog.setval('public.person_id_seq', 16, true);
SELECT pg_catalog.setval('public.registration_id_seq', 1, true);
SELECT pg_catalog.setval('public.regrade_id_seq', 2, true);
SELECT pg_catalog.setval('public.secret_id_seq', 2, true);
SELECT pg_catalog.setval('public.work_id_seq', 15, true);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_course_id_link_id_key UNIQUE (course_id, link_id);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_key_key UNIQUE (key);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT attempt_key_key UNIQUE (key);
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT attempt_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT attempt_work_id_number_key UNIQUE (work_id, number);
ALTER TABLE ONLY public.course
    ADD CONSTRAINT course_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.course
    ADD CONSTRAINT course_registration_id_lms_id_key UNIQUE (registration_id, lms_id);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_activity_id_question_subject_key UNIQUE (activity_id, question, subject);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.invite
    ADD CONSTRAINT invite_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.person
    ADD CONSTRAINT person_course_id_lms_id_key UNIQUE (course_id, lms_id);
ALTER TABLE ONLY public.person
    ADD CONSTRAINT person_key_key UNIQUE (key);
ALTER TABLE ONLY public.person
    ADD CONSTRAINT person_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.registration
    ADD CONSTRAINT registration_issuer_client_id_key UNIQUE (issuer, client_id);
ALTER TABLE ONLY public.registration
    ADD CONSTRAINT registration_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.regrade
    ADD CONSTRAINT regrade_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.regraded
    ADD CONSTRAINT regraded_pkey PRIMARY KEY (regrade_id, attempt_id);
ALTER TABLE ONLY public.secret
    ADD CONSTRAINT secret_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.used_nonce
    ADD CONSTRAINT used_nonce_pkey PRIMARY KEY (nonce);
ALTER TABLE ONLY public.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (activity_id, number);
ALTER TABLE ONLY public.work
    ADD CONSTRAINT work_activity_id_person_id_key UNIQUE (activity_id, person_id);
ALTER TABLE ONLY public.work
    ADD CONSTRAINT work_pkey PRIMARY KEY (id);
CREATE INDEX ix_activity_course_id ON public.activity USING btree (course_id);
CREATE INDEX ix_attempt_activity_id ON public.attempt USING btree (activity_id);
CREATE INDEX ix_attempt_is_marked ON public.attempt USING btree (is_marked);
CREATE INDEX ix_attempt_work_id ON public.attempt USING btree (work_id);
CREATE INDEX ix_decision_activity_id ON public.decision USING btree (activity_id);
CREATE INDEX ix_event_activity_id ON public.event USING btree (activity_id);
CREATE INDEX ix_person_course_id ON public.person USING btree (course_id);
CREATE INDEX ix_regrade_activity_id ON public.regrade USING btree (activity_id);
CREATE INDEX ix_regrade_status ON public.regrade USING btree (status);
CREATE INDEX ix_regraded_attempt_id ON public.regraded USING btree (attempt_id);
CREATE INDEX ix_used_nonce_created ON public.used_nonce USING btree (created);
CREATE INDEX ix_work_activity_id ON public.work USING btree (activity_id);
CREATE INDEX ix_work_delivery_due ON public.work USING btree (delivery_due);
CREATE INDEX ix_work_person_id ON public.work USING btree (person_id);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_course_id_fkey FOREIGN KEY (course_id) REFERENCES public.course(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT attempt_activity_id_fkey FOREIGN KEY (activity_id) REFERENCES public.activity(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT attempt_work_id_fkey FOREIGN KEY (work_id) REFERENCES public.work(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.course
    ADD CONSTRAINT course_registration_id_fkey FOREIGN KEY (registration_id) REFERENCES public.registration(id);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_activity_id_fkey FOREIGN KEY (activity_id) REFERENCES public.activity(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_work_id_fkey FOREIGN KEY (work_id) REFERENCES public.work(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.event
    ADD CONSTRAINT event_activity_id_fkey FOREIGN KEY (activity_id) REFERENCES public.activity(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.event
    ADD CONSTRAINT event_work_id_fkey FOREIGN KEY (work_id) REFERENCES public.work(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.person
    ADD CONSTRAINT person_course_id_fkey FOREIGN KEY (course_id) REFERENCES public.course(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.regrade
    ADD CONSTRAINT regrade_activity_id_fkey FOREIGN KEY (activity_id) REFERENCES public.activity(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.regraded
    ADD CONSTRAINT regraded_attempt_id_fkey FOREIGN KEY (attempt_id) REFERENCES public.attempt(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.regraded
    ADD CONSTRAINT regraded_regrade_id_fkey FOREIGN KEY (regrade_id) REFERENCES public.regrade(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.version
    ADD CONSTRAINT version_activity_id_fkey FOREIGN KEY (activity_id) REFERENCES public.activity(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.work
    ADD CONSTRAINT work_activity_id_fkey FOREIGN KEY (activity_id) REFERENCES public.activity(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.work
    ADD CONSTRAINT work_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.person(id) ON DELETE CASCADE;
